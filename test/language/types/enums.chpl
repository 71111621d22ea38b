// Abstract, concrete and semi-concrete enums.
enum Planet { mercury, venus, earth }
enum Flag { read = 1, write = read:int * 2, execute = 4, all = 7, beyond }
enum Level { unknown, low = 10, high }

writeln((Planet.size, Planet.first, Planet.last, Planet.venus < Planet.earth));
for planet in Planet do write(planet, ";");
writeln();
for flag in Flag do write(flag:int, ";");
writeln();

var two = 2, name = "earth", flag = Flag.all;
writeln((two:Flag, name:Planet, "Planet.venus":Planet, flag:real, flag:uint(8), flag:bool, flag:string));

param folded = 8:Flag, number = Level.high:int, text = Planet.earth:string;
writeln((folded, number, text));

var level = Level.unknown, three = 3;
try { writeln(level:int); } catch e: IllegalArgumentError { writeln("no integer"); }
try { writeln(three:Flag); } catch e: IllegalArgumentError { writeln("no constant for 3"); }
try { writeln("pluto":Planet); } catch e: IllegalArgumentError { writeln("no constant for pluto"); }

proc Planet.hasMoon() do return this == Planet.earth;
{
  use Planet;
  writeln(earth.hasMoon(), " ", venus.hasMoon());
  select name:Planet {
    when mercury, venus do writeln("inner");
    when earth do writeln("home");
  }
}

// A user's operator hides the built-in one.
enum Rank { first, second }
operator <(a: Rank, b: Rank) do return a == Rank.second && b == Rank.first;
writeln(Rank.second < Rank.first);

param encoded = Level.low:bytes;
writeln((encoded, flag:complex, flag:imag));
operator :(rank: Rank, type t: int) do return 9;
operator :(rank: Rank, type t: string) do return "top";
var rank = Rank.first;
writeln(rank:int, " ", rank:string);

// A constant may have the name of a method.
enum Trait { colour, size, weight }
var trait = "weight":Trait;
writeln((Trait.size, trait, Trait.last, max(Trait), Trait.size..trait));

// Interfaces: as formal types, in where clauses, and with default methods.
interface Shape {
  proc Self.area(): real;
  proc Self.name(): string { return "unnamed"; }
}

record Square: Shape {
  var side: real;
  proc area(): real do return side * side;
  proc name(): string do return "square";
}

record Triangle {
  var base, height: real;
  proc area(): real do return base * height / 2;
}
Triangle implements Shape;

proc describe(shape: Shape) do return shape.name() + " " + shape.area():string;
proc describe(other: int) do return "no shape";
writeln((describe(new Square(2)), describe(new Triangle(3, 1)), describe(1)));

interface Joinable(T) {
  proc join(a: T, b: T): T;
}
proc join(a: int, b: int): int do return a * 10 + b;
proc join(a: string, b: string): string do return a + "-" + b;
int implements Joinable;
implements Joinable(string);

proc thrice(x: ?T): T where T implements Joinable do return join(join(x, x), x);
writeln((thrice(7), thrice("a")));

record Caseless: hashable {
  var text: string;
  proc hash(): uint do return text.toLower().hash();
}
operator Caseless.==(a: Caseless, b: Caseless) do return a.text.toLower() == b.text.toLower();
var names: domain(Caseless);
for text in ["Ada", "ADA", "Bo"] do names += new Caseless(text);
writeln(names.size, " ", names.contains(new Caseless("bO")));

// Secondary, type, parenless and special methods; operators; forwarding.
record Vector {
  var parts: 3*int;

  proc ref this(i: int) ref do return parts(i);
  proc this(i: int) do return parts(i);
  iter ref these() ref { for i in 0..2 do yield parts(i); }
  proc size param do return 3;
  proc type unit(axis: int) {
    var made: Vector;
    made[axis] = 1;
    return made;
  }

  operator +(a: Vector, b: Vector) do return new Vector(a.parts + b.parts);
  operator -(a: Vector) do return new Vector(-a.parts);
}
proc Vector.sum() do return parts(0) + parts(1) + this.parts(2);
proc ref Vector.scale(factor: int) { for part in this do part *= factor; }
operator Vector.+=(ref a: Vector, b: Vector) { a = a + b; }
operator *(factor: int, in v: Vector) {
  v.scale(factor);
  return v;
}
operator #(v: Vector, count: int) do return + reduce for i in 0..<count do v[i];

var v = Vector.unit(0) + 5 * Vector.unit(2);
v[1] = 3;
v += v;
writeln((v, -v, v.sum(), v.size, v # 2));
writeln([v, v] + [-v, Vector.unit(1)]);

proc int.squared() do return this * this;
proc ref int.reset() { this = 0; }
proc param int.doubled() param do return 2 * this;
proc type int.name do return "integer";
var n = 4;
param six = 3.doubled();
write(n.squared(), " ", six, " ", int.name, " ");
n.reset();
writeln(n);

// Generated comparisons go field by field, through a field's own operator.
record Name { var text: string; }
operator Name.==(a: Name, b: Name) do return a.text.toLower() == b.text.toLower();
record Person { var name: Name; var age: int; }
record Version { var major, minor: int; }
writeln((new Person(new Name("Ada"), 3) == new Person(new Name("ADA"), 3), new Version(1, 2) != new Version(1, 3),
         new Version(1, 9) < new Version(2, 0), new Version(2, 1) <= new Version(2, 0)));
writeln((new Version(1, 2)).hash() == (new Version(1, 2)).hash());

class Engine {
  var power = 90;
  proc describe() do return "engine";
  proc start() do return "started";
}
record Car {
  forwarding var engine: owned Engine;
  proc describe() do return "car";
}
record Starter {
  var engine = new Engine();
  forwarding engine only start as go;
}
record Path {
  var steps: [1..3] int;
  forwarding steps;
}
var car = new Car(new Engine()), path: Path;
car.power += 10;
for i in 1..path.size do path[i] = i * i;
writeln((car.power, car.start(), car.describe(), (new Starter()).go(), for step in path do step));

// Forwarding serves the type as well as its values.
record Meters { proc type symbol do return "m"; proc type of(length: real) do return length: string + symbol; }
record Distance { forwarding var unit: Meters; }
writeln(Distance.symbol, " ", Distance.of(2.5));

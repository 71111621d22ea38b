// Overrides, and the dynamic class of an object while it is built.
class Shape {
  var name = "shape";
  proc area(): real { halt("abstract"); }
  proc describe() do return name + " " + area():string;
  proc scaled(factor: real) do return "shape by real";
  proc tagged(tag) do return "shape " + tag:string;
  proc clone(): owned Shape do return new Shape();
  proc measure(out width: int, ref calls: int) throws { }
  iter corners() { yield 0; }
}
class Rectangle: Shape {
  var width, height: int;
  override proc area(): real do return width * height;
  override proc tagged(tag) do return "rectangle " + tag:string;
  override proc clone(): owned Rectangle do return new Rectangle(name, width, height);
  override proc measure(out width: int, ref calls: int) throws {
    calls += 1;
    if this.width < 0 then throw new Error("negative");
    width = this.width;
  }
  override iter corners() { for i in 1..4 do yield i; }
  // An overload, not an override.
  proc scaled(factor) do return "rectangle by anything";
}
class Square: Rectangle {
  proc init(side: int) { super.init("square", side, side); }
  override proc describe() do return "[" + super.describe() + "]";
  override proc scaled(factor: real) do return "square by real";
}

var shapes = [new Rectangle("rectangle", 2, 3):owned Shape, new Square(4):owned Shape];
for shape in shapes {
  writeln(shape.describe(), "; ", shape.scaled(2.0), "; ", shape.tagged(1), "; ", shape.tagged("x"));
  var width, calls: int;
  shape.measure(width, calls);
  writeln(shape, " ", shape.clone().area(), " ", + reduce shape.corners(), " ", (width, calls));
}
try {
  var broken: owned Shape = new Square(-1), width, calls: int;
  broken.measure(width, calls);
} catch e {
  writeln(e.message());
}

class Base {
  proc init() {
    init this;
    write("init:", who(), " ");
  }
  proc postinit() do write("base-postinit:", who(), " ");
  proc who() do return "base";
  proc type kind() do return this:string;
}
class Derived: Base {
  var extra: int;
  proc init() {
    super.init();
    write("before:", who(), " ");
    init this;
    write("after:", who(), " ");
  }
  proc postinit() do writeln("derived-postinit:", super.who());
  override proc who() do return "derived";
}
var root: owned RootClass = new Derived();
writeln(root, " ", (owned Base).kind(), " ", (borrowed Derived?).kind());

class Parent { var x, y: real; }
class Child: Parent { var z = x + y; }
class Fixed { var id: int; proc init() { id = 7; } }
class Extended: Fixed { var more: int; }
writeln(new Child(1, 2), new Child(y = 5, z = 0), new Extended(3));

// A child that overrides one overload inherits the other.
class Printer {
  proc show(x: int) do return "printer int";
  proc show(x: real) do return "printer real";
}
class Plotter: Printer { override proc show(x: real) do return "plotter real"; }
var printer: owned Printer = new Plotter();
writeln(printer.show(1), ", ", printer.show(1.0));

// An override's defaults replace those of the method that the call names.
class Greeter { proc greet(times = 1, word = "hello") { writeln(word * times); } }
class Loud: Greeter {
  const mark = "!";
  override proc greet(times = 2, word = "HEY" + mark * times) { writeln(word * times); }
}
class Louder: Loud { }
const greeters: [0..2] owned Greeter = [new Greeter(), new Loud(): Greeter, new Louder(): Greeter];
for greeter in greeters { greeter.greet(); greeter.greet(1); greeter.greet(word="x"); }

// An override pairs with the overload that has its return intent.
class Cell { var first = 1; proc item() ref do return first; proc item() do return -1; }
class Pair: Cell { var second = 2; override proc item() ref do return second; override proc item() do return -2; }
var cell: owned Cell = new Pair();
cell.item() = 5;
writeln(cell.item(), " ", cell);

// A method without parentheses goes by the static type, and may override a field.
class Polygon { var sides = 3; proc angle do return 60; proc holder param do return this.type:string; }
class Hexagon: Polygon { override proc sides do return 6; override proc angle do return 120; }
var hexagon = new Hexagon(), absent: owned Polygon?;
const polygon: borrowed Polygon = hexagon;
writeln((hexagon.sides, hexagon.angle, polygon.sides, polygon.angle, absent.holder, new Polygon().type:string));

interface Shape {
  type unit;
  proc Self.area(): unit;
  proc scaled(shape: Self, by_: real): Self;
  proc Self.describe() { writeln("a shape"); }
}

record square: Shape {
  var side: real;
  proc type unit type do return real;
  proc area() do return side ** 2;
}
proc scaled(shape: square, by_: real) do return new square(shape.side * by_);

record line: Shape {
  proc type unit type do return real;
}

record blob {
  proc type unit type do return int;
  proc area() do return 0.5;
}
blob implements Shape;

record Point { var x: int; }
proc escape() ref {
  var p: Point;
  return p.x; // error
}
writeln(escape());

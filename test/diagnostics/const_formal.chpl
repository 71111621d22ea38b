record Point { var x: int; }
proc shift(p: Point) {
  p.x = 1; // error
}
var p: Point;
shift(p);

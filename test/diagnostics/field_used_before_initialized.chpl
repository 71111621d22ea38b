record Point {
  var x, y: int;
  proc init() {
    x = y; // error
    y = 1;
  }
}
var p: Point;

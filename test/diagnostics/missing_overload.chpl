proc draw(x: string, y: int) { }
proc draw(x: int) { }
proc draw(x: int, y: int, z: int) { }
proc draw(ref x: real, y: int) { }
proc draw(x, y) where x.type != y.type { }
var size = 2;
draw(size, size); // error

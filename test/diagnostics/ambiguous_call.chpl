proc scale(a: int, b: real) { }
proc scale(a: real, b: int) { }
scale(1, 1); // error

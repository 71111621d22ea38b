proc reset(ref x: int) { x = 0; }
const size = 3;
reset(size); // error

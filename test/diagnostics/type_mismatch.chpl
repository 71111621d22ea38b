var wide = 1;
var narrow: int(32) = wide; // error

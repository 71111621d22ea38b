const Fixed = [1, 2], Table = [1 => 2];
var Matrix: [1..2, 1..2] int, Vector: [1..4] int, Line = {1..4};
Fixed.first = 4;
Table[1] = 4;
Matrix = Vector;
Line += 5;

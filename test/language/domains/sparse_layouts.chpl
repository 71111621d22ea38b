// The rows and columns of sparse matrices, in each layout.

use CompressedSparseLayout;

const Dense = {1..3, 1..3}, entries = [(3, 1), (1, 3), (1, 1), (2, 2), (3, 2)];
var ByRow: sparse subdomain(Dense) dmapped new csrLayout() = entries;
var R: [ByRow] int = [(i, j) in ByRow] 10 * i + j;
write(R);
for i in R.rows() do writeln(i, ": ", R.colsAndVals(i));
writeln(ByRow.dimIter(1, 3), "; ", ByRow.cols(), "; ", ByRow.getCoordinates());

var ByColumn: sparse subdomain(Dense) dmapped new cscLayout() = ByRow;
var C: [ByColumn] int = [ij in ByColumn] R[ij];
ByColumn += (2, 1);
write(ByColumn, C);
writeln(C.rowsAndVals(1), "; ", ByColumn.dimIter(0, 2), "; ", C[1, 3], " ", C[3, 3]);

var Cube: sparse subdomain({1..2, 1..2, 1..4}) = ((1, 2, 4), (1, 2, 1), (1, 1, 3), (2, 2, 2));
writeln(Cube.dimIter(2, (1, 2)));

// A sparse parent bounds its subdomain.
var Some: sparse subdomain(ByRow);
Some += (2, 2);
Some += (2, 3);

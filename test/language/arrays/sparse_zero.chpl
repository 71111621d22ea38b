// Only the indices of a sparse domain can be written.
const D = {1..4};
var S: sparse subdomain(D) = [2];
var A: [S] int;
A[2] = A[3] + 1;
writeln(A);
A[3] = 1;

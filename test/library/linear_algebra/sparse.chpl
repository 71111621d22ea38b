// Sparse matrices, each printed as its entries.

use LinearAlgebra, LinearAlgebra.Sparse;

proc show(const A: []) do writeln(A.shape, " ", for ij in A.domain do (ij, A[ij]));

var Pattern = CSRDomain(2, 3);
var A = CSRMatrix(Pattern, int);
Pattern += [(1, 2), (0, 0), (0, 2)];
(A[0, 0], A[0, 2], A[1, 2]) = (1, 2, 3);
const B = CSRMatrix((2, 3), [5, 4, 6], [2, 1, 2], [0, 2, 3]);
show(B);
show(A.T);
show(A.plus(B));
show(B.minus(A));
show(A.times(B));
show(B.elementDiv(A));
show(dot(A, B.T));
show(A.dot(2));
writeln(dot(A, [1, 10, 100]), " | ", dot([1, 10], A));
writeln(dot(A, Matrix(B).T), "\n", dot(Matrix(A), B.T));

var S = CSRMatrix(Matrix([4.0, 1.0, 0.0], [1.0, 4.0, 0.0], [0.0, 0.0, 0.0]));
setDiag(S, 0, 5.0);
show(S);
show(eye(S.domain));
show(matPow(S, 2));
writeln((isSymmetric(S), isDiag(S), trace(S), Sparse.CSRDomain(1..2).shape));
var x = Vector(3);
jacobi(S, x, [7.0, 11.0, 15.0], tol=1e-12);
writeln(x);

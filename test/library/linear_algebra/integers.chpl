// What divides would give truncated answers for integers.
use LinearAlgebra;

const A = Matrix([2, 1], [1, 3]);
var x = Vector(2, int);
solve(A, Vector(1, 2));
cholesky(A);
jacobi(A, x, Vector(1, 2));
expm(A);
sinm(A);

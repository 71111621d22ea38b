// Dense vectors and matrices, whatever their indices. Rows are printed on one line.

use LinearAlgebra;

proc show(const A: []) do writeln(A.domain, " ", for x in A do x);
proc near(const A: [], const B: []) do return A.shape == B.shape && && reduce (abs(A - B) < 1e-12);

show(Vector(2));
show(Vector(1, 2.5, 3));
show(Vector([1, 2], eltType=real));
show(Matrix(1..1, 3..4, int));
show(eye(2, 3, int));
show(vander([2, 3, 4]));

const M = Matrix([1, 2, 3], [4, 5, 6]);
var N: [1..3, 0..2 by 2] int = M.T;
show(M.T);
show(dot(M, N));
show(M.dot([1, 0, -1]));
show(dot([1, 1], M));
show(dot(2, M).minus(M).times(M).plus(M).elementDiv(M));
show(outer([1, 2], [3, 4]));
show(cross([1, 2, 3], [4, 5, 6]));
show(kron(Matrix([1, 2]), Matrix([0, 1], [1, 0])));
show(matPow(Matrix([1, 1], [1, 0]), 10));
writeln((dot(N[.., 0], N[.., 2]), trace(N), diag(M, 1), diag(N, -1)));

show(tril(M));
show(triu(M, 1));
show(diag([7, 8]));
setDiag(N, -1, 0);
show(N);
writeln((isTril(tril(M)), isTriu(M, -1), isTriu(M), isDiag(M), isEye(eye(2)), isZero(Matrix(2)), isSquare(M)));
const H = Matrix([2.0 + 0i, 1 - 1i], [1 + 1i, 3.0 + 0i]);
writeln((isSymmetric(dot(M, M.T)), isSymmetric(H), isHermitian(H)));
writeln((norm([3.0, -4.0]), norm([3, -4], normType.norm1), norm(M, normType.norm1), norm(M, normType.normInf)));

var A: [1..3, 1..3] real = Matrix([0.0, 2.0, 1.0], [4.0, 2.0, 0.0], [2.0, 2.0, 3.0]);
const (LU, order) = lu(A);
show(LU);
writeln((order, det(A), det(Matrix([1, 2], [3, 4])), det(Matrix([0.0, 1.0], [0.0, 2.0]))));
show(solve(A, [7.0, 8.0, 15.0]));
writeln(near(dot(A, inv(A)), eye(3)));

const S = Matrix([4.0, 2.0], [2.0, 10.0]);
show(cholesky(S));
show(cholesky(S, lower=false));
const root = cholesky(H), upper = cholesky(H, lower=false);
writeln(near(dot(root, Matrix(conj(root)).T), H), " ", near(dot(Matrix(conj(upper)).T, upper), H));
var guess = Vector(2);
writeln(jacobi(S, guess, [8.0, 22.0], tol=1e-13) < 100, " ", near(guess, [1.0, 2.0]));

// The exponential of a rotation's generator is the rotation.
{
  use Math;
  writeln(near(expm(Matrix([0.0, -5.0], [5.0, 0.0])), Matrix([cos(5.0), -sin(5.0)], [sin(5.0), cos(5.0)])));
  writeln(near(sinm(diag([1.0, 2.0])), diag([sin(1.0), sin(2.0)])), " ", near(cosm(Matrix(2)), eye(2)));
}

dot(M, M);

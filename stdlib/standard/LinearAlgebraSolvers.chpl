// Factorisations, linear systems and functions of dense matrices; part of LinearAlgebra.

use LinearAlgebra, Math;

class LinearAlgebraError: Error {
  var info: string;

  proc init(info: string = "") {
    this.info = info;
  }

  override proc message(): string do return "LinearAlgebra error" + if info.isEmpty() then "" else " : " + info;
}

private proc requireFractions(type t) {
  if isIntegralType(t) then
    compilerError("this needs real or complex elements, since it divides; convert with 'Matrix(A, real)'");
}

// A copy that is indexed by position.
private proc fromZero(const ref A: [] ?t) {
  var result: [{(..._byPosition(A).dims())}] t = A;
  return result;
}

// Gaussian elimination with partial pivoting. Also gives the sign of the permutation.
private proc eliminate(const ref A: [] ?t) {
  requireFractions(t);
  _requireSquare(A);
  const n = A.shape(0);
  var factors = fromZero(A), order: [0..<n] int = 0..<n, sign = 1;
  for k in 0..<n {
    var pivot = k;
    for i in k + 1..<n do
      if abs(factors[i, k]) > abs(factors[pivot, k]) then pivot = i;
    if pivot != k {
      for j in 0..<n do factors[k, j] <=> factors[pivot, j];
      order[k] <=> order[pivot];
      sign = -sign;
    }
    // The rest of the column is zero too.
    if factors[k, k] == 0: t then continue;
    forall i in k + 1..<n with (ref factors) {
      const ratio = factors[i, k] / factors[k, k];
      factors[i, k] = ratio;
      for j in k + 1..<n do factors[i, j] -= ratio * factors[k, j];
    }
  }
  return (factors, order, sign);
}

// `L`, without its diagonal of ones, and `U` in one matrix; and the row of `A` that each of their rows came from.
proc lu(const ref A: []) {
  const (factors, order, _) = eliminate(A);
  return (factors, order);
}

// Elimination divides, so integers are eliminated as reals.
proc det(const ref A: [] ?t): t {
  if isIntegralType(t) {
    return round(det(Matrix(A, real))): t;
  } else {
    const (factors, _, sign) = eliminate(A);
    return (* reduce diag(factors)) * sign: t;
  }
}

// Solves for the unknowns in the order of `rows`, which rises for a lower triangle and falls for an upper one.
private proc substitute(const ref T: [] ?t, const ref b: [] t, rows: range(?), hasUnitDiagonal: bool) {
  _requireSquare(T);
  _requireAgreement(T.shape(0), b.size);
  const ref triangle = _byPosition(T);
  var result = Vector(b);
  ref x = result.reindex(0..<b.size);
  for i in rows {
    for j in if rows.stride > 0 then 0..<i else i + 1..<b.size do x[i] -= triangle[i, j] * x[j];
    if !hasUnitDiagonal then x[i] /= triangle[i, i];
  }
  return result;
}

proc solve_tril(const ref L: [] ?t, const ref b: [] t, unit_diag = true) do
  return substitute(L, b, 0..<b.size, unit_diag);

proc solve_triu(const ref U: [] ?t, const ref b: [] t) do return substitute(U, b, 0..<b.size by -1, false);

private proc solveFactored(const ref factors, const ref order, const ref b: [] ?t) {
  _requireAgreement(order.size, b.size);
  const ref entries = _byPosition(b);
  const permuted: [b.domain] t = for row in order do entries[row];
  return solve_triu(factors, solve_tril(factors, permuted));
}

proc solve(const ref A: [] ?t, const ref b: [] t) {
  const (factors, order, _) = eliminate(A);
  return solveFactored(factors, order, b);
}

proc inv(const ref A: [] ?t) {
  const (factors, order, _) = eliminate(A);
  var result = eye(A.domain, t);
  for j in A.dim(1) do result[.., j] = solveFactored(factors, order, result[.., j]);
  return result;
}

proc inv(ref A: [], overwrite: bool) {
  const result = inv(A);
  if overwrite then A = result;
  return result;
}

// Reads only the triangle that it returns.
proc cholesky(const ref A: [] ?t, lower = true) {
  requireFractions(t);
  _requireSquare(A);
  const n = A.shape(0);
  var result = if lower then tril(A) else triu(A);
  ref factor = result.reindex(0..<n, 0..<n);
  for j in 0..<n {
    for i in j..<n {
      // The upper factor is the lower one of the transpose, transposed.
      proc at(row: int, column: int) do return if lower then (row, column) else (column, row);
      var rest = factor[at(i, j)];
      for k in 0..<j do rest -= factor[at(i, k)] * conj(factor[at(j, k)]);
      const size = if isComplexType(t) then rest.re else rest;
      if i == j && !(size > 0) then halt("'cholesky' needs a positive definite matrix");
      factor[at(i, j)] = if i == j then sqrt(size): t else rest / factor[j, j];
    }
  }
  return result;
}

// Improves the guess `X` until no element changes by `tol`, and returns the number of sweeps.
proc jacobi(const ref A: [] ?t, ref X: [] t, const ref b: [] t, tol = 0.0001, maxiter = 1000): int {
  requireFractions(t);
  _requireSquare(A);
  const diagonal = diag(A);
  for sweep in 1..maxiter {
    const change = (b - dot(A, X)) / diagonal;
    X += change;
    if norm(change, normType.normInf) < tol then return sweep;
  }
  return maxiter;
}

// Scales the matrix until its norm is below a half, where 18 terms of the series reach a real's precision, and squares
// the sum as often.
proc expm(const ref A: [] ?t, param useExactOneNorm = true) throws {
  requireFractions(t);
  if !isSquare(A) then throw new LinearAlgebraError("Square Matrix Expected");
  const size = norm(A, normType.norm1);
  const halvings = if size > 0.5 && isFinite(size) then ceil(log2(size)): int + 1 else 0;
  const scaled = dot(A, (0.5 ** halvings): t), identity = eye(A.domain, t);
  var result = identity;
  for term in 1..18 by -1 do result = identity + dot(scaled, result) / term: t;
  for 1..halvings do result = dot(result, result);
  return result;
}

proc sincos(const ref A: [] ?t) throws {
  requireFractions(t);
  const turned = dot(Matrix(A, complex), 1.0i), forward = expm(turned), backward = expm(dot(turned, -1));
  const sine = (forward - backward) / 2.0i, cosine = (forward + backward) / 2;
  if isComplexType(t) then return (Matrix(sine, t), Matrix(cosine, t));
  else return (Matrix([z in sine] z.re, t), Matrix([z in cosine] z.re, t));
}

proc sinm(const ref A: []) throws do return sincos(A)(0);
proc cosm(const ref A: []) throws do return sincos(A)(1);

private proc refuse(param name: string) do compilerError("'", name, "' is not supported: it needs LAPACK");

proc eig(A, param left = false, param right = false) do refuse("eig");
proc eigvals(A) do refuse("eigvals");
proc eigh(A, lower = true, param eigvalsOnly = false, param overwrite = false) do refuse("eigh");
proc eigvalsh(A, lower = true, param overwrite = false) do refuse("eigvalsh");
proc svd(A) do refuse("svd");
proc leastSquares(A, b, cond = -1.0) do refuse("leastSquares");

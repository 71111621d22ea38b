// Vectors and matrices, which are arrays of one and two dimensions. Nothing here calls BLAS or LAPACK.

public use LinearAlgebraSolvers;
import LinearAlgebraSparse;

module Sparse {
  public use LinearAlgebraSparse, CompressedSparseLayout;
}

// The same elements, indexed by position.
pragma "fn returns aliasing array"
inline proc _byPosition(const ref A: []) {
  if A.rank == 1 then return A.reindex(0..<A.size); else return A.reindex(0..<A.shape(0), 0..<A.shape(1));
}

proc _requireRank(param rank: int, const ref A: []) {
  if A.rank != rank then compilerError(if rank == 1 then "a vector" else "a matrix", " is needed here");
}

proc _requireSquare(const ref A: []) {
  if !isSquare(A) then halt("a square matrix is needed, but this one's shape is ", A.shape);
}

proc _requireAgreement(leftSize: int, rightSize: int) {
  if leftSize != rightSize then halt("the operands' sizes do not agree: ", leftSize, " and ", rightSize);
}

proc _positions(count: integral) {
  if count < 1 then halt("the size of a vector or matrix must be positive");
  return 0..<count: int;
}

// Factories

proc Vector(Dom: domain(?), type eltType = real) where Dom.rank == 1 {
  var result: [Dom] eltType;
  return result;
}

proc Vector(length: integral, type eltType = real) do return Vector({_positions(length)}, eltType);
proc Vector(space: range(?), type eltType = real) do return Vector({space}, eltType);
proc Vector(const ref A: [] ?t, type eltType = t) do return converted(A, eltType);

proc Vector(x: numeric, Scalars..., type eltType = x.type) where isNumeric(Scalars(0)) {
  var result = Vector(Scalars.size + 1, eltType);
  result[0] = x: eltType;
  for param i in 0..<Scalars.size do result[i + 1] = Scalars(i): eltType;
  return result;
}

proc Matrix(Dom: domain(?), type eltType = real) where Dom.rank == 2 {
  var result: [Dom] eltType;
  return result;
}

proc Matrix(rows: integral, type eltType = real) do return Matrix(rows, rows, eltType);

proc Matrix(rows: integral, cols: integral, type eltType = real) do
  return Matrix({_positions(rows), _positions(cols)}, eltType);

proc Matrix(space: range(?), type eltType = real) do return Matrix({space, space}, eltType);

proc Matrix(rowSpace: range(?), colSpace: range(?), type eltType = real) do
  return Matrix({rowSpace, colSpace}, eltType);

proc Matrix(const ref A: [] ?t, type eltType = t) where A.rank == 2 do return converted(A, eltType);

// Each argument is a row.
proc Matrix(const Arrays: []..., type eltType = Arrays(0).eltType) where Arrays(0).rank == 1 {
  var result = Matrix(Arrays.size, Arrays(0).size, eltType);
  for param i in 0..<Arrays.size {
    _requireAgreement(Arrays(0).size, Arrays(i).size);
    result[i, ..] = Arrays(i): eltType;
  }
  return result;
}

// A dense copy.
private proc converted(const ref A: [], type eltType) {
  var result: [{(...A.dims())}] eltType;
  forall i in A.domain with (ref result) do result[i] = A[i]: eltType;
  return result;
}

proc eye(Dom: domain(?), type eltType = real) where Dom.isRectangular() {
  var result = Matrix(Dom, eltType);
  setDiag(result, 0, 1: eltType);
  return result;
}

proc eye(m: integral, type eltType = real) do return eye(m, m, eltType);
proc eye(m: integral, n: integral, type eltType = real) do return eye({0..<m: int, 0..<n: int}, eltType);

// Row `i` has the falling powers of `x[i]`.
proc vander(const ref x: [], N = 0) {
  const count = if N == 0 then x.size else N;
  var result = Matrix(x.dim(0), 0..<count, x.eltType);
  forall (i, j) in result.domain with (ref result) do result[i, j] = x[i] ** (count - 1 - j);
  return result;
}

// Transposes

proc transpose(D: domain(?)) where D.isRectangular() {
  if D.rank == 1 then return D; else return {D.dim(1), D.dim(0)};
}

proc transpose(const ref A: []) {
  if A.isSparse() {
    return LinearAlgebraSparse._transposed(A);
  } else if A.rank == 1 {
    return Vector(A);
  } else {
    var result = Matrix(transpose(A.domain), A.eltType);
    forall (i, j) in result.domain with (ref result) do result[i, j] = A[j, i];
    return result;
  }
}

proc _anyArray.T do return transpose(this);

// Element by element

private proc apply(param op: string, x, y) {
  if op == "+" then return x + y;
  else if op == "-" then return x - y;
  else if op == "*" then return x * y;
  else return x / y;
}

// A sparse result has the indices of either operand, and is zero where a sparse divisor has no element.
private proc elementwise(param op: string, const ref A: [], const ref B: []) {
  if A.shape != B.shape then halt("the operands' shapes differ: ", A.shape, " and ", B.shape);
  if A.isSparse() != B.isSparse() {
    compilerError("one operand is sparse and the other is dense");
  } else if A.isSparse() {
    var indices = A.domain;
    indices += B.domain;
    var result: [indices] B.eltType;
    forall i in indices with (ref result) do
      if op != "/" || B.domain.contains(i) then result[i] = apply(op, A[i], B[i]);
    return result;
  } else {
    var result: [B.domain] B.eltType = [(x, y) in zip(A, B)] apply(op, x, y);
    return result;
  }
}

proc _anyArray.plus(const ref A: []) do return elementwise("+", this, A);
proc _anyArray.minus(const ref A: []) do return elementwise("-", this, A);
proc _anyArray.times(const ref A: []) do return elementwise("*", this, A);
proc _anyArray.elementDiv(const ref A: []) do return elementwise("/", this, A);

// Products

proc dot(const ref A: [], b: numeric) {
  var result = A;
  for element in result do element *= b;
  return result;
}

proc dot(a: numeric, const ref B: []) do return dot(B, a);

proc dot(const ref A: [] ?t, const ref B: [] t) {
  if A.rank > 2 || B.rank > 2 then compilerError("'dot' takes scalars, vectors and matrices");
  _requireAgreement(A.shape(A.rank - 1), B.shape(0));
  if A.isSparse() || B.isSparse() then return LinearAlgebraSparse._product(A, B);
  else if A.rank == 1 && B.rank == 1 then return inner(A, B);
  else if A.rank == 1 then return dot(transpose(B), A);
  else if B.rank == 1 then return matrixTimesVector(A, B);
  else return matrixTimesMatrix(A, B);
}

proc _anyArray.dot(const ref A) do return LinearAlgebra.dot(this, A);

private proc matrixTimesVector(const ref A: [] ?t, const ref x: []) {
  var result = Vector(A.dim(0), t);
  const ref a = _byPosition(A), v = _byPosition(x);
  const columns = x.size;
  forall (i, element) in zip(0..<result.size, result) {
    var sum: t;
    for k in 0..<columns do sum += a[i, k] * v[k];
    element = sum;
  }
  return result;
}

// The innermost loop runs along rows of both `B` and the result.
private proc matrixTimesMatrix(const ref A: [] ?t, const ref B: []) {
  var result = Matrix(A.dim(0), B.dim(1), t);
  const ref a = _byPosition(A), b = _byPosition(B);
  const (rows, depth) = A.shape, columns = B.shape(1);
  ref c = result.reindex(0..<rows, 0..<columns);
  forall i in 0..<rows with (ref c) {
    for k in 0..<depth {
      const factor = a[i, k];
      foreach j in 0..<columns with (ref c) do c[i, j] += factor * b[k, j];
    }
  }
  return result;
}

proc inner(const ref A: [] ?t, const ref B: []): t {
  _requireRank(1, A);
  _requireRank(1, B);
  _requireAgreement(A.size, B.size);
  return + reduce (A * B);
}

proc outer(const ref A: [] ?t, const ref B: [] t) {
  _requireRank(1, A);
  _requireRank(1, B);
  var result = Matrix(A.dim(0), B.dim(0), t);
  forall (i, j) in result.domain with (ref result) do result[i, j] = A[i] * B[j];
  return result;
}

proc cross(const ref A: [] ?t, const ref B: [] t) {
  if A.size != 3 || B.size != 3 then halt("'cross' needs vectors of three elements");
  const ref a = _byPosition(A), b = _byPosition(B);
  var result = Vector(A.domain, t);
  for (element, i) in zip(result, 0..2) do element = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
  return result;
}

proc kron(const ref A: [] ?t, const ref B: [] t) {
  const ref a = _byPosition(A), b = _byPosition(B);
  const (m, n) = B.shape;
  var result = Matrix(A.shape(0) * m, A.shape(1) * n, t);
  forall (i, j) in result.domain with (ref result) do result[i, j] = a[i / m, j / n] * b[i % m, j % n];
  return result;
}

proc matPow(const ref A: [], b: integral) {
  _requireSquare(A);
  if b < 0 then halt("'matPow' needs a power that is not negative");
  if A.isSparse() {
    return LinearAlgebraSparse.CSRMatrix(matPow(Matrix(A), b));
  } else {
    var result = eye(A.domain, A.eltType), square = Matrix(A), rest = b;
    while rest > 0 {
      if rest % 2 == 1 then result = dot(result, square);
      rest /= 2;
      if rest > 0 then square = dot(square, square);
    }
    return result;
  }
}

// Structure. Diagonal `k` starts `k` columns to the right of the main one.

private inline proc diagonalOf(dims, ij) do return dims(1).indexOrder(ij(1)) - dims(0).indexOrder(ij(0));

iter _diagonal(const ref A: [], k: int) {
  _requireRank(2, A);
  for row in max(0, -k)..<min(A.shape(0), A.shape(1) - k) do
    yield (A.dim(0).orderToIndex(row), A.dim(1).orderToIndex(row + k));
}

// A matrix's diagonal as a vector, or a vector as a diagonal matrix.
proc diag(const ref A: [] ?t, k = 0) {
  if A.rank == 1 {
    var result = Matrix(A.dim(0), t);
    forall i in A.domain with (ref result) do result[i, i] = A[i];
    return result;
  } else {
    const result = for ij in _diagonal(A, k) do A[ij];
    return result;
  }
}

// A sparse matrix gains the indices that it lacks.
proc setDiag(ref X: [] ?t, k: int = 0, val: t = 0: t) {
  if X.isSparse() {
    var indices = _shareStore(X.domain);
    indices += _diagonal(X, k);
  }
  for ij in _diagonal(X, k) do X[ij] = val;
}

proc trace(const ref A: [] ?t): t {
  var sum: t;
  for ij in _diagonal(A, 0) do sum += A[ij];
  return sum;
}

// Zeroes what lies outside diagonals `lowest..highest`.
private proc band(const ref A: [] ?t, lowest: int, highest: int) {
  _requireRank(2, A);
  var result = Matrix(A);
  const dims = A.dims();
  forall ij in result.domain with (ref result) do
    if !(lowest..highest).contains(diagonalOf(dims, ij)) then result[ij] = 0: t;
  return result;
}

private proc isBanded(const ref A: [] ?t, lowest: int, highest: int): bool {
  _requireRank(2, A);
  for ij in A.domain do
    if A[ij] != 0: t && !(lowest..highest).contains(diagonalOf(A.dims(), ij)) then return false;
  return true;
}

proc tril(const ref A: [], k = 0) do return band(A, min(int), k);
proc triu(const ref A: [], k = 0) do return band(A, k, max(int));
proc isTril(const ref A: [], k = 0): bool do return isBanded(A, min(int), k);
proc isTriu(const ref A: [], k = 0): bool do return isBanded(A, k, max(int));
proc isDiag(const ref A: []): bool do return isBanded(A, 0, 0);
proc isZero(const ref A: [] ?t): bool do return && reduce [x in A] x == 0: t;
proc isEye(const ref A: [] ?t): bool do return isSquare(A) && isDiag(A) && && reduce [x in diag(A)] x == 1: t;

proc isSquare(const ref A: []): bool {
  _requireRank(2, A);
  return A.shape(0) == A.shape(1);
}

private proc mirrors(const ref A: [], param conjugates: bool): bool {
  if !isSquare(A) then return false;
  const (rows, columns) = A.dims();
  for (i, j) in A.domain {
    const opposite = A[rows.orderToIndex(columns.indexOrder(j)), columns.orderToIndex(rows.indexOrder(i))];
    if A[i, j] != (if conjugates then conj(opposite) else opposite) then return false;
  }
  return true;
}

proc isSymmetric(const ref A: []): bool do return mirrors(A, conjugates=false);
proc isHermitian(const ref A: []): bool do return mirrors(A, conjugates=true);

// Norms

enum normType { default, norm1, norm2, normInf, normFrob }

proc norm(const ref x: [], param p = normType.default) {
  if x.rank > 2 then compilerError("'norm' takes a vector or a matrix");
  if p == normType.norm2 && x.rank == 2 then compilerError("the 2-norm of a matrix is not supported");
  if p != normType.norm1 && p != normType.normInf then return sqrt(+ reduce [element in x] abs(element) ** 2);
  else if x.rank == 1 && p == normType.norm1 then return + reduce abs(x);
  else if x.rank == 1 then return max reduce abs(x);
  else if p == normType.norm1 then return max reduce [j in x.dim(1)] + reduce abs(x[.., j]);
  else return max reduce [i in x.dim(0)] + reduce abs(x[i, ..]);
}

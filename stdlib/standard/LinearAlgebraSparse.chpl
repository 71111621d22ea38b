// Sparse matrices, which keep their indices by rows: `LinearAlgebra.Sparse`.

use LinearAlgebra, CompressedSparseLayout;

// Empty if `Dom` is dense, and a copy if it is sparse.
proc CSRDomain(Dom: domain(?)) where Dom.rank == 2 {
  const parent = {(...Dom.dims())};
  var result: sparse subdomain(parent) dmapped new csrLayout();
  if Dom.isSparse() then result += Dom;
  return result;
}

proc CSRDomain(rows: integral) do return CSRDomain(rows, rows);
proc CSRDomain(rows: integral, cols: integral) do return CSRDomain({_positions(rows), _positions(cols)});
proc CSRDomain(space: range(?)) do return CSRDomain({space, space});
proc CSRDomain(rowSpace: range(?), colSpace: range(?)) do return CSRDomain({rowSpace, colSpace});

// The columns of each row are those of `indices` from its entry of `indptr` up to the next row's.
private iter compressedIndices(parentDom: domain(2), const ref indices: [], const ref indptr: []) {
  _requireAgreement(parentDom.shape(0) + 1, indptr.size);
  const ref starts = _byPosition(indptr), columns = _byPosition(indices);
  for (row, k) in zip(parentDom.dim(0), 0..) do
    for position in starts[k]..<starts[k + 1] do yield (row, columns[position - starts[0]]);
}

proc CSRDomain(parentDom: domain(2), const ref indices: [], const ref indptr: []) {
  var result = CSRDomain(parentDom);
  result += compressedIndices(parentDom, indices, indptr);
  return result;
}

proc CSRDomain(shape: 2*int, const ref indices: [], const ref indptr: []) do
  return CSRDomain({0..<shape(0), 0..<shape(1)}, indices, indptr);

// Over a sparse `Dom` itself, so that it gains the indices that `Dom` gains.
proc CSRMatrix(const ref Dom: domain(?), type eltType = real) where Dom.rank == 2 {
  if Dom.isSparse() {
    var result: [Dom] eltType;
    return result;
  } else {
    const empty = CSRDomain(Dom);
    return CSRMatrix(empty, eltType);
  }
}

// Of a dense matrix, only the elements that are not zero.
proc CSRMatrix(const ref A: [] ?t, type eltType = t) where A.rank == 2 {
  var indices = CSRDomain(A.domain);
  if !A.isSparse() then indices += for ij in A.domain do if A[ij] != 0: t then ij;
  var result: [indices] eltType = [ij in indices] A[ij]: eltType;
  return result;
}

proc CSRMatrix(parentDom: domain(2), const ref data: [] ?t, const ref indices: [], const ref indptr: []) {
  const pattern = CSRDomain(parentDom, indices, indptr);
  var result: [pattern] t;
  for (ij, value) in zip(compressedIndices(parentDom, indices, indptr), data) do result[ij] = value;
  return result;
}

proc CSRMatrix(shape: 2*int, const ref data: [], const ref indices: [], const ref indptr: []) do
  return CSRMatrix({0..<shape(0), 0..<shape(1)}, data, indices, indptr);

proc eye(Dom: domain(?), type eltType = real) where Dom.isSparse() {
  var result = CSRMatrix(Dom.parentDom, eltType);
  setDiag(result, 0, 1: eltType);
  return result;
}

proc transpose(D: domain(?)) where D.isSparse() {
  var result = CSRDomain(D.dim(1), D.dim(0));
  result += for (i, j) in D do (j, i);
  return result;
}

proc _transposed(const ref A: [] ?t) {
  const indices = transpose(A.domain);
  var result: [indices] t = [(i, j) in indices] A[j, i];
  return result;
}

// A product is sparse if both operands are. Their inner dimensions agree in size, but perhaps not in indices.
proc _product(const ref A: [] ?t, const ref B: [] t) {
  if !A.isSparse() {
    return transpose(_product(_transposed(B), transpose(A)));
  } else if B.isSparse() {
    return sparseProduct(A, B);
  } else if B.rank == 1 {
    var result = Vector(A.dim(0), t);
    const ref x = B.reindex(A.dim(1));
    forall (i, element) in zip(result.domain, result) do
      for (j, value) in A.colsAndVals(i) do element += value * x[j];
    return result;
  } else {
    var result = Matrix(A.dim(0), B.dim(1), t);
    const ref rows = B.reindex(A.dim(1), B.dim(1));
    forall i in A.dim(0) with (ref result) do
      for (k, value) in A.colsAndVals(i) do
        for j in B.dim(1) do result[i, j] += value * rows[k, j];
    return result;
  }
}

private iter productTerms(const ref A, const ref B) {
  for ((i, k), left) in zip(A.domain, A) do
    for (j, right) in B.colsAndVals(B.dim(0).orderToIndex(A.dim(1).indexOrder(k))) do yield ((i, j), left * right);
}

private proc sparseProduct(const ref A: [] ?t, const ref B: []) {
  var indices = CSRDomain(A.dim(0), B.dim(1));
  indices += for (ij, _) in productTerms(A, B) do ij;
  var result: [indices] t;
  for (ij, term) in productTerms(A, B) do result[ij] += term;
  return result;
}

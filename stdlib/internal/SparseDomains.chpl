// What sparse domains add to associative ones: a rectangular parent, which bounds their indices and gives their shape.

proc _sparseSubdomainType(parent: _anyDomain) type {
  if parent.isAssociative() then __primitive("error", "sparse subdomains of associative domains are not supported");
  else if parent.isSparse() then return parent.type;
  else return sparseType(parent.type, byColumn=false);
}

private proc sparseType(type parentType, param byColumn: bool) type {
  type indexType = _indexType(parentType.rank, parentType.idxType);
  return _irregularDomain(parentType.idxType, parentType.rank, false,
                          unmanaged _SortedIndices(indexType, parentType, byColumn));
}

proc _dmapped(type domainType, const ref layout) type where __primitive("method resolves", layout, "_ordersByColumn") {
  if !isSubtype(domainType, _irregularDomain(?)) || domainType.rank != 2 then
    __primitive("error", "this layout is for two-dimensional sparse domains");
  return sparseType(domainType._storeType.parentType, byColumn=true);
}

proc _sparseDomain(type domainType, const ref parent: _anyDomain) {
  var result: domainType;
  if parent.isSparse() {
    result._adoptParent(parent);
    if parent.type == domainType {
      parent._store.retain();
      result._store.superset = parent._store;
    }
  } else {
    result._store.parent = _alias(parent);
  }
  return result;
}

proc _irregularDomain._adoptParent(const ref other: _irregularDomain(?)) {
  if other._store.parent != nil then this._store.parent = _alias(other.parentDom);
}

proc _irregularDomain.parentDom const ref {
  if !this.isSparse() then __primitive("error", "an associative domain has no dimensions, bounds or parent");
  if this._store.parent == nil then halt("this sparse domain was declared with a type that does not name its parent");
  return this._store.parent!.dom;
}

proc type _irregularDomain.strides param do return this._storeType.parentType.strides;
proc _irregularDomain.strides param do return this.type.strides;
proc _irregularDomain._dims do return this.parentDom._dims;
proc _irregularDomain.dims() do return this.parentDom.dims();
proc _irregularDomain.dim(d: integral) do return this.parentDom.dim(d);
proc _irregularDomain.low do return this.parentDom.low;
proc _irregularDomain.high do return this.parentDom.high;
proc _irregularDomain.lowBound do return this.parentDom.lowBound;
proc _irregularDomain.highBound do return this.parentDom.highBound;
proc _irregularDomain.stride do return this.parentDom.stride;
proc _irregularDomain.alignment do return this.parentDom.alignment;

// A slice is a new sparse domain with the same parent.
proc _irregularDomain.this(args...) where this.isSparse() {
  var result = this;
  if isDomainType(args(0).type) then result._keepWhere(args(0), present=true);
  else result._keepWhere(this.parentDom[(...args)], present=true);
  return result;
}

proc _domain.this(other: _irregularDomain(?)) where other.isSparse() do return other[this];

proc _irregularDomain.first do return this._storedIndex("first", 0);
proc _irregularDomain.last do return this._storedIndex("last", this.size - 1);

proc _irregularDomain._storedIndex(param query: string, position: int) {
  if !this.isSparse() then __primitive("error", "associative domains do not support '.", query, "'");
  if this.size == 0 then halt("'", query, "' is invoked on an empty sparse domain");
  return this._store.keys.data[position];
}

// Rows and columns

proc _irregularDomain.rows() where this.isSparse() do return this.dim(0);
proc _irregularDomain.cols() where this.isSparse() do return this.dim(1);
proc _irregularArray.rows() where this.isSparse() do return this._dom.rows();
proc _irregularArray.cols() where this.isSparse() do return this._dom.cols();

// The positions of the indices whose parts, but for that of dimension `d`, are `others`.
iter _irregularDomain._along(param d: int, others) {
  if !this.isSparse() || rank == 1 || d != (if _storeType.byColumn then 0 else rank - 1) then
    __primitive("error", "this domain's layout does not store the indices along dimension ", d: string, " together");
  const parts = _spread(rank - 1, others);
  var key: this.fullIdxType;
  for param k in 0..<rank - 1 do key(if k < d then k else k + 1) = parts(k);
  for position in this._store.line(key) do yield position;
}

iter _irregularDomain.dimIter(param d: int, ind) {
  for position in this._along(d, ind) do yield this._store.keys.data[position](d);
}

iter _irregularArray._entriesAlong(param d: int, line) {
  for position in this._dom._along(d, line) do
    yield (this._dom._store.keys.data[position](d), this._elements.values.data[position]);
}

iter _irregularArray.colsAndVals(r) {
  for entry in this._entriesAlong(1, r) do yield entry;
}

iter _irregularArray.rowsAndVals(c) {
  for entry in this._entriesAlong(0, c) do yield entry;
}

proc _irregularDomain.getCoordinates() where this.isSparse() {
  const coordinates: [0..<this.size] this.fullIdxType = this.these();
  return coordinates;
}

// Adding in bulk

proc ref _irregularDomain.bulkAdd(indices: _anyArray, dataSorted = false, isUnique = false, addOn = here): int {
  return this._addAll(indices);
}

proc ref _irregularDomain.bulkAddNoPreserveInds(ref indices: _anyArray, dataSorted = false, isUnique = false,
                                                addOn = here): int {
  return this._addAll(indices);
}

// Gathers indices, and adds them when it has `size` of them, on `commit()`, and when it goes out of scope.
proc ref _irregularDomain.createIndexBuffer(size: int, dataSorted = false, isUnique = false) {
  return new _indexBuffer(this.fullIdxType, _shareStore(this), size);
}

record _indexBuffer {
  type indexType;
  var _dom;
  const _size: int;
  var _pending: _buffer(indexType);

  proc deinit() {
    commit();
  }

  proc ref add(i: indexType) {
    _pending.append(i);
    if _pending.size >= _size then commit();
  }

  proc ref commit() {
    _dom._addAll(_pending.these());
    _pending.clear();
  }
}

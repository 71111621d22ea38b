// What sparse domains add to associative ones: a rectangular parent, which bounds their indices and gives their shape.

proc _sparseSubdomainType(parent: _anyDomain) type {
  if parent.isAssociative() then __primitive("error", "sparse subdomains of associative domains are not supported");
  else if parent.isSparse() then return parent.type;
  else return _irregularDomain(parent.idxType, parent.rank, false,
                               unmanaged _SortedIndices(parent.fullIdxType, parent.type));
}

proc _sparseDomain(const ref parent: _anyDomain) {
  var result: _sparseSubdomainType(parent);
  if parent.isSparse() then result._adoptParent(parent); else result._store.parent = _alias(parent);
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

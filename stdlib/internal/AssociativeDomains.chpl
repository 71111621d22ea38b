// Associative and sparse domains. A sparse one is a sorted set of indices: it does not know its parent's bounds.

pragma "domain"
record _irregularDomain {
  type idxType;
  param rank: int;
  param _sparse: bool;
  param parSafe: bool;
  var _store: unmanaged _IndexStore(_indexType(rank, idxType), _sparse) =
    new unmanaged _IndexStore(indexType=_indexType(rank, idxType), sorted=_sparse);

  proc init=(other) where _promotes(other.type) || isTupleType(other.type) {
    this.idxType = this.type.idxType;
    this.rank = this.type.rank;
    this._sparse = this.type._sparse;
    this.parSafe = this.type.parSafe;
    init this;
    for i in other do _store.addKey(i);
  }

  proc deinit() {
    _store.release();
  }

  proc fullIdxType type do return _indexType(rank, idxType);
  proc isRectangular() param do return false;
  proc isDefaultRectangular() param do return false;
  proc isIrregular() param do return true;
  proc isAssociative() param do return !_sparse;
  proc isSparse() param do return _sparse;

  inline proc size: int do return _store.keys.size;

  inline proc _lock() {
    if parSafe then _spinLock(__primitive("address", _store.keyLock));
  }

  inline proc _unlock() {
    if parSafe then _spinUnlock(__primitive("address", _store.keyLock));
  }

  proc _position(i: fullIdxType): int {
    _lock();
    defer _unlock();
    return _store.find(i);
  }

  inline proc contains(i: fullIdxType): bool do return _position(i) >= 0;
  inline proc contains(i, j): bool do return contains((i, j));
  inline proc contains(i, j, rest...): bool do return contains((i, j, (...rest)));

  proc contains(other: _anyDomain): bool {
    for i in other do
      if !contains(i) then return false;
    return true;
  }

  proc isSuper(other: _anyDomain): bool do return contains(other);
  proc isSubset(other: _anyDomain): bool do return other.contains(this);

  // Each of these returns how many indices it added or removed.
  proc ref add(in i: fullIdxType): int {
    _lock();
    defer _unlock();
    return _store.addKey(i);
  }

  proc ref add(indices): int where _promotes(indices.type) && indices.type != fullIdxType {
    var added = 0;
    for i in indices do added += add(i);
    return added;
  }

  proc ref bulkAdd(indices: _anyArray, dataSorted = false, isUnique = false): int do return add(indices);

  proc ref remove(i: fullIdxType): int {
    _lock();
    defer _unlock();
    return _store.removeKey(i);
  }

  proc ref clear() {
    _lock();
    defer _unlock();
    _store.clear();
  }

  proc ref requestCapacity(capacity: int) {
    _lock();
    defer _unlock();
    _store.keys.reserve(capacity);
  }

  iter these() {
    for position in 0..<size do yield _store.keys.data[position];
  }

  iter these(param tag: iterKind) where tag == iterKind.leader {
    coforall positions in _store.shares() do yield (positions,);
  }

  iter these(param tag: iterKind, followThis) where tag == iterKind.follower {
    for position in followThis(0) do yield _store.keys.data[position];
  }

  // Whether a printed row of a multidimensional sparse domain ends before this position.
  proc _startsRow(position: int): bool {
    if rank == 1 then return false; else return _store.keys.data[position](0) != _store.keys.data[position - 1](0);
  }

  proc serialize(writer, ref serializer) throws {
    writer.write(if rank == 1 then "{" else "{\n");
    for position in 0..<size {
      if position > 0 && _startsRow(position) then writer.write("\n");
      if position > 0 || rank > 1 then writer.write(if _sparse then " " else ", ");
      writer.write(_store.keys.data[position]);
    }
    writer.write(if rank == 1 then "}" else if size > 0 then "\n}\n" else "}\n");
  }
}

proc _domainType(type idxType, param parSafe = false) type do return _irregularDomain(idxType, 1, false, parSafe);
proc _sparseSubdomainType(parent: _domain(?)) type do return _irregularDomain(parent.idxType, parent.rank, true, false);

proc _associativeDomainLiteral(keys: _tuple) {
  var result: _irregularDomain(keys(0).type, 1, false, false);
  for param i in 0..<keys.size do result.add(keys(i));
  return result;
}

// Arrays keep the elements of the indices that stay.
operator =(ref target: _irregularDomain(?), source) where _promotes(source.type) || isTupleType(source.type) {
  var wanted: target.type;
  for i in source do wanted.add(i);
  target._store.keepWhere(wanted, present=true);
  target.add(wanted);
}

operator ==(a: _irregularDomain(?), b: _irregularDomain(?)): bool do return a.size == b.size && a.contains(b);
operator !=(a: _irregularDomain(?), b: _irregularDomain(?)): bool do return !(a == b);

// Set operations. The right operand of `+` and `-` may also be one index.

operator +=(ref dom: _irregularDomain(?), indices) {
  dom.add(indices);
}

operator -=(ref dom: _irregularDomain(?), indices) {
  if isDomainType(indices.type) {
    dom._store.keepWhere(indices, present=false);
  } else if _promotes(indices.type) && indices.type != dom.fullIdxType {
    for i in indices do dom.remove(i);
  } else {
    dom.remove(indices);
  }
}

operator |=(ref a: _irregularDomain(?), b: _irregularDomain(?)) {
  a.add(b);
}

operator &=(ref a: _irregularDomain(?), b: _irregularDomain(?)) {
  a._store.keepWhere(b, present=true);
}

operator ^=(ref a: _irregularDomain(?), b: _irregularDomain(?)) {
  const added = b - a;
  a -= b;
  a += added;
}

operator +(a: _irregularDomain(?), b) {
  var result = a;
  result += b;
  return result;
}

operator -(a: _irregularDomain(?), b) {
  var result = a;
  result -= b;
  return result;
}

operator |(a: _irregularDomain(?), b: _irregularDomain(?)) do return a + b;
operator &(a: _irregularDomain(?), b: _irregularDomain(?)) do return a - (a - b);
operator ^(a: _irregularDomain(?), b: _irregularDomain(?)) do return (a - b) + (b - a);

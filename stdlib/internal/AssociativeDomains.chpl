// Associative domains, and what sparse domains have in common with them.

pragma "domain"
record _irregularDomain {
  type idxType;
  param rank: int;
  param parSafe: bool;
  // `_HashedIndices`, or `_SortedIndices` for a sparse domain.
  type _storeType;
  var _store: unmanaged _storeType = _newStore(_storeType);

  proc init=(other) where _isIndexSource(other) {
    this.idxType = this.type.idxType;
    this.rank = this.type.rank;
    this.parSafe = this.type.parSafe;
    this._storeType = this.type._storeType;
    init this;
    if isDomainType(other.type) && other.isSparse() && isSparse() then _adoptParent(other);
    _addAll(other);
  }

  proc deinit() {
    _store.release();
  }

  proc type _sparse param do return isSubtype(this._storeType, _SortedIndices(?));
  proc fullIdxType type do return _indexType(rank, idxType);
  proc isRectangular() param do return false;
  proc isDefaultRectangular() param do return false;
  proc isIrregular() param do return true;
  proc isAssociative() param do return !this.type._sparse;
  proc isSparse() param do return this.type._sparse;

  inline proc size: int do return _store.keys.size;

  proc shape {
    if isSparse() then return this.parentDom.shape; else return (size,);
  }

  // Changes lock whatever `parSafe` is: it was once true by default, and programs from then add indices in parallel.
  inline proc _lock() {
    while __primitive("atomic_exchange", int, __primitive("address", _store.keyLock), 1) != 0 do
      currentTask.yieldExecution();
  }

  inline proc _unlock() do _spinUnlock(__primitive("address", _store.keyLock));

  proc _position(i: fullIdxType): int {
    if parSafe then _lock();
    defer if parSafe then _unlock();
    return _store.find(i);
  }

  inline proc contains(i: fullIdxType): bool do return _position(i) >= 0;
  inline proc contains(i, j): bool do return contains((i, j));
  inline proc contains(i, j, rest...): bool do return contains((i, j, (...rest)));

  proc contains(other: _anyDomain): bool where other.type != fullIdxType {
    for i in other do
      if !contains(i) then return false;
    return true;
  }

  // Each of these returns how many indices it added or removed.
  proc ref add(in i: fullIdxType): int {
    _lock();
    defer _unlock();
    return _store.addKey(i);
  }

  proc ref add(indices): int where _promotes(indices.type) && indices.type != fullIdxType do return _addAll(indices);

  proc ref remove(i: fullIdxType): int {
    _lock();
    defer _unlock();
    return _store.removeKey(i);
  }

  proc ref _addAll(indices): int {
    var added = 0;
    if isSparse() {
      // In rising order, most go at the end.
      var batch: _buffer(fullIdxType);
      for i in indices do batch.append(_store.ranked(i));
      batch.sort();
      for k in 0..<batch.size do added += add(_store.ranked(batch.data[k]));
    } else {
      for i in indices do added += add(i);
    }
    return added;
  }

  // Keeps the indices that `other` has too, or those that it lacks. Going backwards visits none that has moved.
  proc ref _keepWhere(other, present: bool) {
    for position in 0..<size by -1 do
      if other.contains(_store.keys.data[position]) != present then _store.removeAt(position);
  }

  proc ref clear() {
    _lock();
    defer _unlock();
    _store.clear();
  }

  proc ref requestCapacity(capacity: integral) {
    if capacity < 0 then halt("domain.requestCapacity can only be invoked on sizes >= 0");
    _lock();
    defer _unlock();
    _store.reserve(capacity: int);
  }

  iter these() {
    for position in _store.positions() do yield _store.keys.data[position];
  }

  iter these(param tag: iterKind) where tag == iterKind.standalone {
    forall position in 0..<size do yield _store.keys.data[position];
  }

  iter these(param tag: iterKind) where tag == iterKind.leader {
    for followThis in (0..<size).these(tag) do yield followThis;
  }

  iter these(param tag: iterKind, followThis) where tag == iterKind.follower {
    for position in _followedPositions(followThis) do yield _store.keys.data[position];
  }

  iter _followedPositions(followThis) {
    if followThis.size != 1 then __primitive("error", "rank mismatch in zippered iteration");
    _checkFollowed(followThis(0), size);
    for position in _store.positions(followThis(0)) do yield position;
  }

  iter sorted() {
    var copies: _buffer(fullIdxType);
    for i in these() do copies.append(i);
    copies.sort();
    for k in 0..<copies.size do yield copies.data[k];
  }

  iter sorted(comparator) {
    import Sort;
    for i in Sort.sorted(this, comparator) do yield i;
  }

  // Whether a printed row of a multidimensional sparse domain ends before this position.
  proc _startsRow(position: int): bool {
    if rank == 1 then return false;
    else return _store.ranked(_store.keys.data[position])(0) != _store.ranked(_store.keys.data[position - 1])(0);
  }

  proc serialize(writer, ref serializer) throws {
    writer.write(if rank == 1 then "{" else "{\n");
    var isFirst = true;
    for position in _store.positions() {
      if !isFirst && _startsRow(position) then writer.write("\n");
      if !isFirst || rank > 1 then writer.write(if isSparse() then " " else ", ");
      writer.write(_store.keys.data[position]);
      isFirst = false;
    }
    writer.write(if rank == 1 then "}" else if size > 0 then "\n}\n" else "}\n");
  }
}

proc _isIndexSource(const ref x) param {
  return _promotes(x.type) || isTupleType(x.type) || __primitive("method resolves", x, "these");
}

proc _newStore(type storeType) do return new unmanaged storeType();

// Another handle on the same indices: changes to either are changes to both.
proc _shareStore(const ref dom: _irregularDomain(?)) {
  dom._store.retain();
  return new _irregularDomain(dom.idxType, dom.rank, dom.parSafe, dom._storeType, dom._store);
}

proc _domainType(type idxType, param parSafe = false) type {
  return _irregularDomain(idxType, 1, parSafe, unmanaged _HashedIndices(idxType));
}

proc _associativeDomainLiteral(keys: _tuple) {
  var result: domain(keys(0).type);
  for param i in 0..<keys.size {
    if keys(i).type != keys(0).type then
      __primitive("error", "Associative domain element ", i: string, " expected to be of type ", keys(0).type: string,
                  " but is of type ", keys(i).type: string);
    result.add(keys(i));
  }
  return result;
}

// Arrays keep the elements of the indices that stay.
operator =(ref target: _irregularDomain(?), source) where _isIndexSource(source) {
  if isDomainType(source.type) {
    target._keepWhere(source, present=true);
    target._addAll(source);
  } else {
    // The source may be computed from the target.
    var indices: _buffer(target.fullIdxType);
    for i in source do indices.append(i);
    if target.size > 0 {
      var wanted: domain(target.fullIdxType);
      wanted._addAll(indices.these());
      target._keepWhere(wanted, present=true);
    }
    target._addAll(indices.these());
  }
}

operator <=>(ref a: _irregularDomain(?), ref b: _irregularDomain(?)) {
  const before = a;
  a = b;
  b = before;
}

operator ==(a: _irregularDomain(?), b: _irregularDomain(?)): bool do return a.size == b.size && a.contains(b);
operator !=(a: _irregularDomain(?), b: _irregularDomain(?)): bool do return !(a == b);

// Set operations. The right operand of `+` and `-` may also be one index.

operator +=(ref dom: _irregularDomain(?), indices) {
  dom.add(indices);
}

operator -=(ref dom: _irregularDomain(?), indices) {
  if isDomainType(indices.type) {
    dom._keepWhere(indices, present=false);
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
  a._keepWhere(b, present=true);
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

operator +(i, dom: _irregularDomain(?)) where i.type == dom.fullIdxType do return dom + i;

operator -(a: _irregularDomain(?), b) {
  var result = a;
  result -= b;
  return result;
}

operator |(a: _irregularDomain(?), b: _irregularDomain(?)) do return a + b;
operator &(a: _irregularDomain(?), b: _irregularDomain(?)) do return a - (a - b);
operator ^(a: _irregularDomain(?), b: _irregularDomain(?)) do return (a - b) + (b - a);

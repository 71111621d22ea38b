// Unordered collections of distinct values.

use Containers, HashTables;

record _setEntry {
  var key;
}

record set {
  type eltType;
  param parSafe = false;
  var _table: _hashTable(_setEntry(eltType));
  var _lock: _containerLock(parSafe);

  proc init(type eltType, param parSafe = false) {
    this.eltType = eltType;
    this.parSafe = parSafe;
  }

  proc init(type eltType, param parSafe = false, resizeThreshold: real = 0.5, initialCapacity: int) {
    this.init(eltType, parSafe, resizeThreshold);
    _table.reserve(initialCapacity);
  }

  proc init(type eltType, param parSafe = false, resizeThreshold: real) {
    this.init(eltType, parSafe);
    _checkResizeThreshold(resizeThreshold);
  }

  proc init(type eltType, iterable, param parSafe = false, resizeThreshold: real = 0.5, initialCapacity: int = 0)
  where _isCollection(iterable) || isTuple(iterable) || isString(iterable) || isBytes(iterable) {
    this.init(eltType, parSafe, resizeThreshold, initialCapacity);
    _extend(iterable);
  }

  proc init(type eltType, param parSafe = false, reader, ref deserializer) throws
  where __primitive("method resolves", deserializer, "startList", reader) {
    this.init(eltType, parSafe);
    deserialize(reader, deserializer);
  }

  proc init=(const other) where _isCollection(other) {
    this.eltType = if this.type.eltType != ? then this.type.eltType else _memberType(other);
    this.parSafe = if this.type.parSafe != ? then this.type.parSafe else _isParSafe(other);
    init this;
    _extend(other);
  }

  proc _isContainer() param do return true;

  proc ref _extend(const source) {
    _requireBounded(source);
    for x in source do add(x);
  }

  proc ref _extend(const source: set(eltType, ?)) {
    if _table.groups == 0 then _table.copyFrom(source._table);
    else for x in source do add(x);
  }

  inline proc size: int {
    _lock.acquire();
    defer _lock.release();
    return _table.size;
  }

  inline proc isEmpty(): bool do return size == 0;

  proc ref add(in element: eltType) {
    const hash = _hash(element);
    _lock.acquire();
    defer _lock.release();
    if _table.find(element, hash) >= 0 then return;
    const slot = _table.claim(hash);
    __primitive("init", _table.entries[slot].key, element);
  }

  proc contains(const element: eltType): bool {
    _lock.acquire();
    defer _lock.release();
    return _table.find(element) >= 0;
  }

  // Returns whether the set had it.
  proc ref remove(const element: eltType): bool {
    _lock.acquire();
    defer _lock.release();
    return _table.remove(element);
  }

  proc ref clear() {
    _lock.acquire();
    defer _lock.release();
    _table.clear();
  }

  proc isIntersecting(const other: set(eltType, ?)): bool {
    for x in this do
      if other.contains(x) then return true;
    return false;
  }

  proc isDisjoint(const other: set(eltType, ?)): bool do return !isIntersecting(other);

  proc toArray() {
    _lock.acquire();
    defer _lock.release();
    var copies: _collector(eltType);
    for x in this do copies.add(x);
    return copies.finish();
  }

  iter these() const ref {
    for slot in _table.fullSlots() do yield _table.entries[slot].key;
  }

  iter these(param tag: iterKind) const ref where tag == iterKind.standalone {
    coforall slots in _table.shares() do
      for slot in _table.fullSlots(slots) do yield _table.entries[slot].key;
  }

  iter these(param tag: iterKind) where tag == iterKind.leader {
    const size = _table.size, tasks = _taskCount(size, grain=1);
    coforall task in 0..<tasks do yield (_share(size, tasks, task),);
  }

  iter these(param tag: iterKind, followThis) const ref where tag == iterKind.follower {
    for slot in _table.slotsAt(followThis(0)) do yield _table.entries[slot].key;
  }

  // The default format has braces; every other sees a list.
  proc serialize(writer, ref serializer) throws {
    _lock.acquire();
    defer _lock.release();
    if serializer.type == defaultSerializer {
      var parts = serializer.startMap(writer, _table.size);
      for x in this do parts.writeElement(x);
      parts.endMap();
    } else {
      var parts = serializer.startList(writer, _table.size);
      for x in this do parts.writeElement(x);
      parts.endList();
    }
  }

  proc ref deserialize(reader, ref deserializer) throws {
    use IO;
    clear();
    if deserializer.type == defaultDeserializer {
      var parts = deserializer.startMap(reader);
      while parts.hasMore() do add(parts.readElement(eltType));
      parts.endMap();
    } else {
      var parts = deserializer.startList(reader);
      while parts.hasMore() do add(parts.readElement(eltType));
      parts.endList();
    }
  }

  // A sum, since equal sets may iterate in different orders.
  proc hash(): uint {
    var result: uint;
    for x in this do result += _hash(x);
    return result;
  }
}

operator =(ref target: set(?), const source) where _isCollection(source) {
  var copies: target.type = source;
  target._table.exchange(copies._table);
}

operator :(const source, type t: set(?)) where _isCollection(source) {
  var result: t = source;
  return result;
}

// The members of `a` that `b` has, or those that it lacks.
private proc filtered(const a, const b, present: bool) {
  var result = new set(a.eltType, a.parSafe || b.parSafe);
  for x in a do
    if b.contains(x) == present then result.add(x);
  return result;
}

operator |(const a: set(?t, ?), const b: set(t, ?)) {
  var result = new set(t, a.parSafe || b.parSafe);
  result._extend(a);
  result._extend(b);
  return result;
}

operator +(const a: set(?t, ?), const b: set(t, ?)) do return a | b;
operator -(const a: set(?t, ?), const b: set(t, ?)) do return filtered(a, b, present=false);
operator ^(const a: set(?t, ?), const b: set(t, ?)) do return (a - b) | (b - a);

operator &(const a: set(?t, ?), const b: set(t, ?)) {
  if a.size <= b.size then return filtered(a, b, present=true); else return filtered(b, a, present=true);
}

operator |=(ref a: set(?t, ?), const b: set(t, ?)) {
  for x in b do a.add(x);
}

operator +=(ref a: set(?t, ?), const b: set(t, ?)) {
  a |= b;
}

operator -=(ref a: set(?t, ?), const b: set(t, ?)) {
  for x in b do a.remove(x);
}

operator &=(ref a: set(?t, ?), const b: set(t, ?)) {
  for x in a do
    if !b.contains(x) then a.remove(x);
}

operator ^=(ref a: set(?t, ?), const b: set(t, ?)) {
  for x in b do
    if !a.remove(x) then a.add(x);
}

// Sets are ordered by inclusion.
operator <=(const a: set(?t, ?), const b: set(t, ?)): bool {
  if a.size > b.size then return false;
  for x in a do
    if !b.contains(x) then return false;
  return true;
}

operator ==(const a: set(?t, ?), const b: set(t, ?)): bool do return a.size == b.size && a <= b;
operator !=(const a: set(?t, ?), const b: set(t, ?)): bool do return !(a == b);
operator <(const a: set(?t, ?), const b: set(t, ?)): bool do return a.size < b.size && a <= b;
operator >(const a: set(?t, ?), const b: set(t, ?)): bool do return b < a;
operator >=(const a: set(?t, ?), const b: set(t, ?)): bool do return b <= a;

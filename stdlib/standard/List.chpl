// A sequence that grows at its end. Appending never moves an element, so references to elements stay valid.

use Containers, ListStorage;
import Sort;

record list {
  type eltType;
  param parSafe = false;
  var _blocks: _listBlocks(eltType);
  // The first element, if all are in one run. It changes only as the list grows, so other loops test it once.
  var _flat: c_ptr(eltType);
  var _size: int;
  var _lock: _containerLock(parSafe);

  proc init(type eltType, param parSafe = false) {
    this.eltType = eltType;
    this.parSafe = parSafe;
  }

  proc init(other, param parSafe = false) where __primitive("type kind", other) != "iterator" && _isCollection(other) {
    this.eltType = _memberType(other);
    this.parSafe = parSafe;
    init this;
    _extend(other);
  }

  proc init(other: _iteratorRecord, param parSafe = false) {
    var elements = other;
    this.eltType = elements.eltType;
    this.parSafe = parSafe;
    init this;
    _extend(elements);
  }

  proc init(type eltType, param parSafe = false, reader, ref deserializer) throws {
    this.init(eltType, parSafe);
    deserialize(reader, deserializer);
  }

  proc init=(other) where _isCollection(other) {
    this.eltType = if this.type.eltType != ? then this.type.eltType else _memberType(other);
    this.parSafe = if this.type.parSafe != ? then this.type.parSafe else _isParSafe(other);
    init this;
    _extend(other);
  }

  inline proc deinit() do _releaseBlocks(_blocks, _size);

  proc _isContainer() param do return true;

  // Storage

  inline proc _address(i: int): c_ptr(eltType) {
    return if _flat != nil then _flat + i else _blocks.inChain(i);
  }

  // The contiguous runs that make up `low..<high`: the address, index and length of each.
  iter _runs(low: int, high: int) {
    var i = low;
    while i < high {
      const count = (if _flat != nil then high else min(high, _blockStart(_blockOf(i) + 1))) - i;
      yield (_address(i), i, count);
      i += count;
    }
  }

  inline proc ref _growTo(last: int) {
    _blocks = _endingAt(_blocks, last);
    _flat = if _blocks.isFlat then _blocks.tail else nil;
  }

  inline proc ref _append(in x: eltType) {
    if _size >= _blocks.limit then _growTo(_size);
    __primitive("init", _blocks.inTail(_size).deref(), x);
    _size += 1;
  }

  proc ref _extend(const source) {
    _requireBounded(source);
    for x in source do _append(x);
  }

  // The elements that go are raw.
  inline proc ref _truncate(size: int) {
    _size = size;
    if size < _blocks.floor then _blocks = _endingAt(_blocks, size);
  }

  // Leaves `count` raw elements at `idx`.
  proc ref _openGap(idx: int, count: int) {
    var end = _size;
    _size += count;
    if _size > _blocks.limit then _growTo(_size - 1);
    while end > idx {
      const last = end - 1, target = last + count;
      const length = min(end - idx, end - _blockStart(_blockOf(last)), target + 1 - _blockStart(_blockOf(target)));
      end -= length;
      _relocate(_address(end + count), _address(end), length);
    }
  }

  // Removes the raw element at `idx`.
  proc ref _closeGap(idx: int) {
    var gap = _address(idx);
    for (start, _, count) in _runs(idx + 1, _size) {
      _relocate(gap, start);
      _relocate(start, start + 1, count - 1);
      gap = start + (count - 1);
    }
    _truncate(_size - 1);
  }

  inline proc _holds(i: int): bool do return i: uint < _size: uint;

  inline proc _checkIndex(i: int, param message = "Invalid list index: ") {
    if __primitive("checks", "bounds") && !_holds(i) then halt(message, i);
  }

  inline proc _checkFilled(param method: string) {
    if __primitive("checks", "bounds") && _size == 0 then halt("Called \"list." + method + "\" on an empty list.");
  }

  // Queries

  inline proc size: int {
    _lock.acquire();
    defer _lock.release();
    return _size;
  }

  inline proc isEmpty(): bool do return size == 0;
  inline proc indices do return 0..<size;

  inline proc ref this(i: int) ref {
    _lock.acquire();
    defer _lock.release();
    _checkIndex(i);
    return _address(i).deref();
  }

  inline proc const this(i: int) const ref {
    _lock.acquire();
    defer _lock.release();
    _checkIndex(i);
    return _address(i).deref();
  }

  proc _end(param name: string): c_ptr(eltType) {
    _lock.acquire();
    defer _lock.release();
    _checkFilled(name);
    return _address(if name == "first" then 0 else _size - 1);
  }

  inline proc ref first ref do return _end("first").deref();
  inline proc ref last ref do return _end("last").deref();
  inline proc const first const ref do return _end("first").deref();
  inline proc const last const ref do return _end("last").deref();

  proc getValue(i: int): eltType {
    _lock.acquire();
    defer _lock.release();
    _checkIndex(i);
    return _address(i).deref();
  }

  proc getBorrowed(i: int) where isClassType(eltType) do return this[i].borrow();

  proc contains(const x: eltType): bool do return find(x) >= 0;

  // The index of the first `x` in `start..end`, or -1. A negative `end` means the last index.
  proc find(const x: eltType, start: int = 0, end: int = -1): int do return _find(x, start, end, isPredicate=false);

  // The same for the first element for which a procedure, or an object with a `this` method, gives true.
  proc contains(predicate): bool where _isPredicate(predicate, eltType) do return find(predicate) >= 0;

  proc find(predicate, start: int = 0, end: int = -1): int where _isPredicate(predicate, eltType) do
    return _find(predicate, start, end, isPredicate=true);

  proc _find(const x, start: int, end: int, param isPredicate: bool): int {
    _lock.acquire();
    defer _lock.release();
    if _size == 0 then return -1;
    if end >= 0 then _checkIndex(end, "End index for \"list.find\" out of bounds: ");
    _checkIndex(start, "Start index for \"list.find\" out of bounds: ");
    for (run, first, count) in _runs(start, if end < 0 then _size else end + 1) do
      for i in 0..<count do
        if (if isPredicate then x(run[i]) else _areEqual(run[i], x)) then return first + i;
    return -1;
  }

  proc count(const x: eltType): int {
    _lock.acquire();
    defer _lock.release();
    var matches = 0;
    for element in this do matches += _areEqual(element, x): int;
    return matches;
  }

  proc toArray() {
    _lock.acquire();
    defer _lock.release();
    var copies: _collector(eltType);
    copies._items.reserve(_size);
    for element in this do copies.add(element);
    return copies.finish();
  }

  // Changes

  // Returns the element's index.
  inline proc ref pushBack(in x: eltType): int {
    _lock.acquire();
    defer _lock.release();
    _append(x);
    return _size - 1;
  }

  // Returns the new elements' indices.
  proc ref pushBack(const other): range where _offersMembers(other, eltType) {
    _lock.acquire();
    defer _lock.release();
    const start = _size;
    _extend(other);
    return start..<_size;
  }

  // Returns false, and does nothing, unless `idx` is in `0..size`.
  proc ref insert(idx: int, in x: eltType): bool {
    _lock.acquire();
    defer _lock.release();
    if idx < 0 || idx > _size then return false;
    _openGap(idx, 1);
    __primitive("init", _address(idx).deref(), x);
    return true;
  }

  proc ref insert(idx: int, const other): bool where _offersMembers(other, eltType) {
    // Copied first, since `other` may be this list.
    var copies = new list(eltType);
    copies._extend(other);
    _lock.acquire();
    defer _lock.release();
    if copies._size == 0 then return true;
    if idx < 0 || idx > _size then return false;
    _openGap(idx, copies._size);
    for i in 0..<copies._size do _relocate(_address(idx + i), copies._address(i));
    copies._size = 0;
    return true;
  }

  proc ref replace(i: int, in x: eltType): bool {
    _lock.acquire();
    defer _lock.release();
    if !_holds(i) then return false;
    __primitive("drop", _address(i).deref());
    __primitive("init", _address(i).deref(), x);
    return true;
  }

  // Calls `updater(i, element)` with the lock held.
  proc ref update(i: int, updater) throws {
    _lock.acquire();
    defer _lock.release();
    _checkIndex(i);
    return updater(i, _address(i).deref());
  }

  // Removes the first `count` elements equal to `x`, or all of them if `count` is not positive. Returns how many.
  proc ref remove(const x: eltType, count: int = 1): int {
    _lock.acquire();
    defer _lock.release();
    // `x` may be one of the elements, so nothing moves until the comparisons are over.
    var doomed: _buffer(int);
    for i in 0..<_size {
      if _areEqual(_address(i).deref(), x) then doomed.append(i);
      if count > 0 && doomed.size == count then break;
    }
    for k in 0..<doomed.size {
      __primitive("drop", _address(doomed.data[k]).deref());
      const end = if k + 1 < doomed.size then doomed.data[k + 1] else _size;
      for i in doomed.data[k] + 1..<end do _relocate(_address(i - k - 1), _address(i));
    }
    _truncate(_size - doomed.size);
    return doomed.size;
  }

  inline proc ref popBack(): eltType {
    _lock.acquire();
    defer _lock.release();
    _checkFilled("popBack");
    if _flat != nil {
      _size -= 1;
      return __primitive("take", _flat[_size]);
    }
    _truncate(_size - 1);
    return __primitive("take", _blocks.inTail(_size).deref());
  }

  proc ref getAndRemove(idx: int): eltType {
    _lock.acquire();
    defer _lock.release();
    _checkFilled("getAndRemove");
    _checkIndex(idx, "Index for \"list.getAndRemove\" out of bounds: ");
    var result = __primitive("take", _address(idx).deref());
    _closeGap(idx);
    return result;
  }

  proc ref clear() {
    _lock.acquire();
    defer _lock.release();
    _releaseBlocks(_blocks, _size);
    _blocks = new _listBlocks(eltType);
    _flat = nil;
    _size = 0;
  }

  proc ref sort(comparator: ? = new Sort.defaultComparator()) do _sort(comparator, stable=false);

  proc ref _sort(comparator, param stable: bool) {
    _lock.acquire();
    defer _lock.release();
    if _size < 2 then return;
    const flat = _allocateRaw(eltType, _size);
    for (run, first, count) in _runs(0, _size) do _relocate(flat + first, run, count);
    Sort._sortMemory(flat, _size, comparator, stable);
    for (run, first, count) in _runs(0, _size) do _relocate(run, flat + first, count);
    _freeRaw(flat);
  }

  // Iteration covers the elements that the list had at the start.

  iter these() ref {
    for (run, _, count) in _runs(0, _size) do
      for i in 0..<count do yield run[i];
  }

  iter these(param tag: iterKind) ref where tag == iterKind.standalone {
    const size = _size, tasks = _taskCount(size, grain=1);
    coforall task in 0..<tasks {
      const positions = _share(size, tasks, task);
      for (run, _, count) in _runs(positions.lowBound, positions.highBound + 1) do
        for i in 0..<count do yield run[i];
    }
  }

  iter these(param tag: iterKind) where tag == iterKind.leader {
    const size = _size, tasks = _taskCount(size, grain=1);
    coforall task in 0..<tasks do yield (_share(size, tasks, task),);
  }

  iter these(param tag: iterKind, followThis) ref where tag == iterKind.follower {
    for i in followThis(0) {
      _checkIndex(i);
      yield _address(i).deref();
    }
  }

  proc serialize(writer, ref serializer) throws {
    _lock.acquire();
    defer _lock.release();
    var parts = serializer.startList(writer, _size);
    for element in this do parts.writeElement(element);
    parts.endList();
  }

  proc ref deserialize(reader, ref deserializer) throws {
    clear();
    var parts = deserializer.startList(reader);
    while parts.hasMore() do pushBack(parts.readElement(eltType));
    parts.endList();
  }

  proc hash(): uint {
    var result: uint;
    for element in this do result = _combineHashes(result, _hash(element));
    return result;
  }
}

// `source` may belong to one of `target`'s elements, so it is copied before they go.
operator =(ref target: list(?), const source) where _isCollection(source) {
  var copies: target.type = source;
  _exchange(__primitive("address", target), __primitive("address", copies));
}

operator :(const source, type t: list(?)) where _isCollection(source) {
  var result: t = source;
  return result;
}

operator ==(const a: list(?), const b: list(?)): bool {
  if a._size != b._size then return false;
  for i in 0..<a._size do
    if !_areEqual(a._address(i).deref(), b._address(i).deref()) then return false;
  return true;
}

operator !=(const a: list(?), const b: list(?)): bool do return !(a == b);

// Unordered associations of keys with values.

use Containers, HashTables;

class KeyNotFoundError: Error {
  proc init() {}

  proc init(const k) {
    super.init(_concatenate("key '", k, "' not found"));
  }
}

record _mapEntry {
  var key;
  var val;
}

record map {
  type keyType;
  type valType;
  param parSafe = false;
  var _table: _hashTable(_mapEntry(keyType, valType));
  var _lock: _containerLock(parSafe);

  proc init(type keyType, type valType, param parSafe = false) {
    this.keyType = keyType;
    this.valType = valType;
    this.parSafe = parSafe;
  }

  proc init(type keyType, type valType, param parSafe = false, resizeThreshold: real) {
    this.init(keyType, valType, parSafe);
    _checkResizeThreshold(resizeThreshold);
  }

  proc init(type keyType, type valType, param parSafe = false, resizeThreshold: real = 0.5, initialCapacity: int) {
    this.init(keyType, valType, parSafe, resizeThreshold);
    _table.reserve(initialCapacity);
  }

  proc init(type keyType, type valType, param parSafe = false, reader, ref deserializer) throws
  where __primitive("method resolves", deserializer, "startMap", reader) {
    this.init(keyType, valType, parSafe);
    deserialize(reader, deserializer);
  }

  proc init=(const other: map(?)) {
    this.keyType = if this.type.keyType != ? then this.type.keyType else other.keyType;
    this.valType = if this.type.valType != ? then this.type.valType else other.valType;
    this.parSafe = if this.type.parSafe != ? then this.type.parSafe else other.parSafe;
    init this;
    _table.copyFrom(other._table);
  }

  inline proc ref _insert(hash: uint, in k: keyType, in v: valType): int {
    const slot = _table.claim(hash);
    __primitive("init", _table.entries[slot].key, k);
    __primitive("init", _table.entries[slot].val, v);
    return slot;
  }

  inline proc _overwrite(slot: int, in v: valType) {
    __primitive("drop", _table.entries[slot].val);
    __primitive("init", _table.entries[slot].val, v);
  }

  inline proc _slotOf(const k: keyType): int throws {
    const slot = _table.find(k);
    if slot < 0 then throw new KeyNotFoundError(k);
    return slot;
  }

  inline proc _refuseParSafe() {
    if parSafe then compilerError("cannot index into a map initialized with `parSafe=true`");
  }

  inline proc size: int {
    _lock.acquire();
    defer _lock.release();
    return _table.size;
  }

  inline proc isEmpty(): bool do return size == 0;

  proc contains(const k: keyType): bool {
    _lock.acquire();
    defer _lock.release();
    return _table.find(k) >= 0;
  }

  // Changing the value of an absent key adds it first, if its type has a default. Reading it throws.
  proc ref this(const k: keyType) ref where isDefaultInitializable(valType) {
    _refuseParSafe();
    const hash = _hash(k);
    var slot = _table.find(k, hash);
    if slot < 0 {
      var initial: valType;
      slot = _insert(hash, k, initial);
    }
    return _table.entries[slot].val;
  }

  proc ref this(const k: keyType) ref throws where !isDefaultInitializable(valType) {
    _refuseParSafe();
    return _table.entries[_slotOf(k)].val;
  }

  proc const this(const k: keyType) const ref throws {
    _refuseParSafe();
    return _table.entries[_slotOf(k)].val;
  }

  proc get(const k: keyType, const sentinel: valType): valType {
    _lock.acquire();
    defer _lock.release();
    const slot = _table.find(k);
    if slot < 0 then return sentinel; else return _table.entries[slot].val;
  }

  // Calls `updater(key, value)` with the lock held.
  proc ref update(const k: keyType, updater) throws {
    _lock.acquire();
    defer _lock.release();
    ref entry = _table.entries[_slotOf(k)];
    return updater(entry.key, entry.val);
  }

  // Returns false, and does nothing, if the key is present.
  proc ref add(in k: keyType, in v: valType): bool {
    const hash = _hash(k);
    _lock.acquire();
    defer _lock.release();
    if _table.find(k, hash) >= 0 then return false;
    _insert(hash, k, v);
    return true;
  }

  // Returns false, and does nothing, if the key is absent.
  proc ref replace(const k: keyType, in v: valType): bool {
    _lock.acquire();
    defer _lock.release();
    const slot = _table.find(k);
    if slot < 0 then return false;
    _overwrite(slot, v);
    return true;
  }

  proc ref addOrReplace(in k: keyType, in v: valType) {
    const hash = _hash(k);
    _lock.acquire();
    defer _lock.release();
    const slot = _table.find(k, hash);
    if slot >= 0 {
      _overwrite(slot, v);
      return;
    }
    _insert(hash, k, v);
  }

  // The values of `m` replace those of keys that both have.
  proc ref extend(const m: map(keyType, valType, ?)) {
    for slot in m._table.fullSlots() do addOrReplace(m._table.entries[slot].key, m._table.entries[slot].val);
  }

  proc ref remove(const k: keyType): bool {
    _lock.acquire();
    defer _lock.release();
    return _table.remove(k);
  }

  proc ref getAndRemove(const k: keyType): valType {
    _lock.acquire();
    defer _lock.release();
    const slot = _table.find(k);
    if slot < 0 then halt("map index ", k, " out of bounds");
    _table.vacate(slot);
    __primitive("drop", _table.entries[slot].key);
    return __primitive("take", _table.entries[slot].val);
  }

  proc ref clear() {
    _lock.acquire();
    defer _lock.release();
    _table.clear();
  }

  // Keys, values and items come in one order, so they can be zipped.

  iter keys() const ref {
    for slot in _table.fullSlots() do yield _table.entries[slot].key;
  }

  iter values() ref {
    for slot in _table.fullSlots() do yield _table.entries[slot].val;
  }

  iter items() {
    for slot in _table.fullSlots() do yield (_table.entries[slot].key, _table.entries[slot].val);
  }

  iter these() const ref {
    for key in keys() do yield key;
  }

  iter keys(param tag: iterKind) const ref where tag == iterKind.standalone {
    coforall slots in _table.shares() do
      for slot in _table.fullSlots(slots) do yield _table.entries[slot].key;
  }

  iter values(param tag: iterKind) ref where tag == iterKind.standalone {
    coforall slots in _table.shares() do
      for slot in _table.fullSlots(slots) do yield _table.entries[slot].val;
  }

  proc keysToArray() {
    _lock.acquire();
    defer _lock.release();
    var copies: _collector(keyType);
    for key in keys() do copies.add(key);
    return copies.finish();
  }

  proc valuesToArray() {
    _lock.acquire();
    defer _lock.release();
    var copies: _collector(valType);
    for value in values() do copies.add(value);
    return copies.finish();
  }

  proc toArray() {
    _lock.acquire();
    defer _lock.release();
    var copies: _collector((keyType, valType));
    for item in items() do copies.add(item);
    return copies.finish();
  }

  proc serialize(writer, ref serializer) throws {
    _lock.acquire();
    defer _lock.release();
    var parts = serializer.startMap(writer, _table.size);
    for slot in _table.fullSlots() {
      parts.writeKey(_table.entries[slot].key);
      parts.writeValue(_table.entries[slot].val);
    }
    parts.endMap();
  }

  proc ref deserialize(reader, ref deserializer) throws {
    clear();
    var parts = deserializer.startMap(reader);
    while parts.hasMore() {
      var key = parts.readKey(keyType);
      add(key, parts.readValue(valType));
    }
    parts.endMap();
  }

  proc hash(): uint {
    var result: uint;
    for slot in _table.fullSlots() do result += _hash(_table.entries[slot]);
    return result;
  }
}

operator =(ref target: map(?k, ?v, ?), const source: map(k, v, ?)) {
  var copies: target.type = source;
  target._table.exchange(copies._table);
}

operator :(const source: map(?), type t: map(?)) {
  var result: t = source;
  return result;
}

operator ==(const a: map(?k, ?v, ?), const b: map(k, v, ?)): bool {
  if a.size != b.size then return false;
  for slot in a._table.fullSlots() {
    const match = b._table.find(a._table.entries[slot].key);
    if match < 0 || !_areEqual(a._table.entries[slot].val, b._table.entries[match].val) then return false;
  }
  return true;
}

operator !=(const a: map(?k, ?v, ?), const b: map(k, v, ?)): bool do return !(a == b);

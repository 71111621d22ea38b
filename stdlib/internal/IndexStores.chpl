// The indices of an associative or sparse domain, held densely. An array over the domain keeps its elements at the
// same positions. The store is the list of those arrays, and lives as long as any of them.

private param unused = -1, vacated = -2;
private param initialSlots = 32;

// Iterates in the order of its table's slots. The table's sizes and probes are Chapel's, so that the order is too.
class _HashedIndices: _FollowerList {
  type indexType;
  var keys: _buffer(indexType);
  // Positions, `unused` or `vacated`. Its size is a power of two, and at least half of it is `unused`.
  var slots: _buffer(int);
  var vacatedCount: int;
  var keyLock: int;

  // The position of `key`, or -1.
  proc find(const ref key: indexType): int {
    return if keys.size == 0 then -1 else max(-1, slots.data[slotOf(key)]);
  }

  // Returns how many indices were added.
  proc addKey(in key: indexType): int {
    if 2 * (keys.size + vacatedCount + 1) > slots.size then
      rebuild(if slots.size == 0 then initialSlots else 2 * slots.size);
    ref slot = slots.data[slotOf(key)];
    if slot >= 0 then return 0;
    if slot == vacated then vacatedCount -= 1;
    slot = keys.size;
    keys.append(key);
    for follower in these() do follower.insert(slot);
    return 1;
  }

  // Returns how many indices were removed.
  proc removeKey(const ref key: indexType): int {
    const position = find(key);
    if position < 0 then return 0;
    removeAt(position);
    if 8 * keys.size < slots.size && slots.size > initialSlots then rebuild(slots.size / 2);
    return 1;
  }

  // The last index fills the gap.
  proc removeAt(position: int) {
    const slot = slotOf(keys.data[position]);
    slots.data[slotOf(keys.data[keys.size - 1])] = position;
    slots.data[slot] = vacated;
    vacatedCount += 1;
    keys.remove(position, keepOrder=false);
    for follower in these() do follower.remove(position, keepOrder=false);
  }

  proc clear() {
    while keys.size > 0 do removeAt(keys.size - 1);
    rebuild(slots.size);
  }

  proc reserve(count: int) {
    var size = 4;
    while size < 2 * count do size *= 2;
    if count > keys.size then rebuild(size);
  }

  // The slot that holds `key`, or the first free one on its path. Triangular steps reach every slot.
  proc slotOf(const ref key: indexType): int {
    var slot = _hash(key): int, step = 0, free = -1;
    while true {
      slot = (slot + step) & (slots.size - 1);
      step += 1;
      const position = slots.data[slot];
      if position >= 0 && keys.data[position] == key then return slot;
      if position < 0 && free < 0 then free = slot;
      if position == unused then break;
    }
    return free;
  }

  proc rebuild(size: int) {
    var order: _buffer(int);
    for position in positions() do order.append(position);
    slots.clear();
    for 1..size do slots.append(unused);
    vacatedCount = 0;
    for i in 0..<order.size do slots.data[slotOf(keys.data[order.data[i]])] = order.data[i];
  }

  // The loop's body may remove indices.
  iter positions() {
    var slot = 0;
    while slot < slots.size {
      if slots.data[slot] >= 0 then yield slots.data[slot];
      slot += 1;
    }
  }

  // The positions of those indices whose places in the order of iteration are `orders`.
  iter positions(orders: range(?)) {
    var order = 0;
    for position in positions() {
      if order > orders.highBound then break;
      if orders.contains(order) then yield position;
      order += 1;
    }
  }
}

// Sorted, so positions are in the order of iteration.
class _SortedIndices: _FollowerList {
  type indexType;
  type parentType;
  // Whether a matrix's indices are ordered by their second part first.
  param byColumn: bool;
  var keys: _buffer(indexType);
  // Nil only in a domain whose declaration did not name one.
  var parent: owned _DomainAlias(parentType)?;
  // The indices of a sparse parent. `parent` is then the rectangular domain above it.
  var superset: unmanaged _SortedIndices(indexType, parentType, byColumn)?;
  var keyLock: int;

  proc deinit() {
    if superset != nil then superset!.release();
  }

  // The tuple or index whose order is that of `key`. It is its own inverse.
  inline proc ranked(const ref key: indexType): indexType {
    if byColumn then return (key(1), key(0)); else return key;
  }

  proc find(const ref key: indexType): int {
    const position = lowerBound(key);
    return if position < keys.size && keys.data[position] == key then position else -1;
  }

  proc addKey(in key: indexType): int {
    checkBounds(key);
    if __primitive("checks", "bounds") && superset != nil && superset!.find(key) < 0 then
      halt("Sparse domain/array index out of bounds: ", key, " (expected to be within its sparse parent)");
    const position = lowerBound(key);
    if position < keys.size && keys.data[position] == key then return 0;
    keys.insert(position).deref() = key;
    for follower in these() do follower.insert(position);
    return 1;
  }

  proc removeKey(const ref key: indexType): int {
    const position = find(key);
    if position < 0 then halt("index not in domain: ", key);
    removeAt(position);
    return 1;
  }

  proc removeAt(position: int) {
    keys.remove(position, keepOrder=true);
    for follower in these() do follower.remove(position, keepOrder=true);
  }

  proc clear() {
    while keys.size > 0 do removeAt(keys.size - 1);
  }

  proc reserve(count: int) do keys.reserve(count);

  proc checkBounds(const ref key: indexType) {
    if __primitive("checks", "bounds") && parent != nil && !parent!.dom.contains(key) then
      halt("Sparse domain/array index out of bounds: ", key, " (expected to be within ", parent!.dom, ")");
  }

  // The position of the first index that is not less than `key`.
  proc lowerBound(const ref key: indexType): int {
    if keys.size == 0 || ranked(keys.data[keys.size - 1]) < ranked(key) then return keys.size;
    var low = 0, high = keys.size;
    while low < high {
      const middle = (low + high) / 2;
      if ranked(keys.data[middle]) < ranked(key) then low = middle + 1; else high = middle;
    }
    return low;
  }

  iter positions() {
    var position = 0;
    while position < keys.size {
      yield position;
      position += 1;
    }
  }

  iter positions(orders: range(?)) {
    for position in orders do yield position;
  }

  // The positions of the indices that differ from `key` at most in the part that varies fastest.
  iter line(key: indexType) {
    param fastest = if byColumn then 0 else key.size - 1;
    var start = key;
    start(fastest) = parent!.dom.dim(fastest).lowBound;
    for position in lowerBound(start)..<keys.size {
      start(fastest) = keys.data[position](fastest);
      if keys.data[position] != start then break;
      yield position;
    }
  }
}

// The indices of an associative or sparse domain, held densely in iteration order. An array over the domain keeps its
// elements at the same positions. The store is the list of those arrays, and lives as long as any of them.

class _IndexStore: _FollowerList {
  type indexType;
  // A sparse domain keeps its indices sorted. An associative one finds them through a hash table.
  param sorted: bool;
  var keys: _buffer(indexType);
  // Positions, or -1, by linear probing. Its size is a power of two, and it is at most half full.
  var slots: _buffer(int);
  // Held while a `parSafe` domain is changed or searched.
  var keyLock: int;

  // The position of `key`, or -1.
  proc find(const ref key: indexType): int {
    if sorted {
      const position = lowerBound(key);
      return if position < keys.size && keys.data[position] == key then position else -1;
    } else {
      return if keys.size == 0 then -1 else slots.data[slotOf(key)];
    }
  }

  // Returns how many indices were added.
  proc addKey(in key: indexType): int {
    if find(key) >= 0 then return 0;
    var position = keys.size;
    if sorted {
      position = lowerBound(key);
    } else {
      if 2 * keys.size >= slots.size then growTable();
      slots.data[slotOf(key)] = position;
    }
    __primitive("init", keys.insert(position).deref(), key);
    for follower in these() do follower.insert(position);
    return 1;
  }

  // Returns how many indices were removed.
  proc removeKey(const ref key: indexType): int {
    const position = find(key);
    if position < 0 then return 0;
    if !sorted {
      vacate(slotOf(key));
      if position != keys.size - 1 then slots.data[slotOf(keys.data[keys.size - 1])] = position;
    }
    keys.remove(position, sorted);
    for follower in these() do follower.remove(position, sorted);
    return 1;
  }

  // Keeps the indices that `other` has too, or those that it lacks. Going backwards visits none that has moved.
  proc keepWhere(other, present: bool) {
    for position in 0..<keys.size by -1 do
      if other.contains(keys.data[position]) != present then removeKey(keys.data[position]);
  }

  proc clear() {
    while keys.size > 0 do removeKey(keys.data[keys.size - 1]);
  }

  proc lowerBound(const ref key: indexType): int {
    var low = 0, high = keys.size;
    while low < high {
      const middle = (low + high) / 2;
      if keys.data[middle] < key then low = middle + 1; else high = middle;
    }
    return low;
  }

  inline proc homeOf(const ref key: indexType): int do return _hash(key): int & (slots.size - 1);

  // The slot that holds `key`, or the empty one where it belongs.
  proc slotOf(const ref key: indexType): int {
    var slot = homeOf(key);
    while slots.data[slot] >= 0 && !(keys.data[slots.data[slot]] == key) do slot = (slot + 1) & (slots.size - 1);
    return slot;
  }

  // Shifts back the later entries of the run that the gap would cut off from their home slots.
  proc vacate(in gap: int) {
    const mask = slots.size - 1;
    var slot = (gap + 1) & mask;
    while slots.data[slot] >= 0 {
      if ((slot - homeOf(keys.data[slots.data[slot]])) & mask) >= ((slot - gap) & mask) {
        slots.data[gap] = slots.data[slot];
        gap = slot;
      }
      slot = (slot + 1) & mask;
    }
    slots.data[gap] = -1;
  }

  proc growTable() {
    const count = max(16, 2 * slots.size);
    slots.clear();
    for 1..count do slots.append(-1);
    for position in 0..<keys.size do slots.data[slotOf(keys.data[position])] = position;
  }

  // The positions of each task of a `forall`.
  iter shares() {
    const tasks = min(here.maxTaskPar, keys.size);
    for task in 0..<tasks do yield keys.size * task / tasks..<keys.size * (task + 1) / tasks;
  }
}

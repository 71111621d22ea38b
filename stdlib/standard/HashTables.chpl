// The table behind sets and maps, after Abseil's Swiss tables. Slots come in groups of eight, and one word holds a
// state byte for each: empty, removed, or seven bits of the key's hash. So a probe tests a group at once and rarely
// compares a wrong key. Entries move only when an addition grows the table, so a loop may remove as it goes.

use Containers;

private param groupSize = 8;
private param empty: uint(8) = 0xff, removed: uint(8) = 0x80;
private param lowBits: uint = 0x0101010101010101, highBits: uint = 0x8080808080808080;

// Each of these has the high bit set in the bytes that qualify. `matching` may also flag a full byte after a match.
private inline proc matching(states: uint, tag: uint): uint {
  const differences = states ^ (tag * lowBits);
  return (differences - lowBits) & ~differences & highBits;
}

private inline proc empties(states: uint): uint do return states & (states << 1) & highBits;
private inline proc vacancies(states: uint): uint do return states & highBits;

private inline proc firstSlot(group: int, flags: uint): int do
  return group * groupSize + (__primitive("trailing_zeros", flags): int >> 3);

// Mixed, since the hashes of short strings differ only in their low bits.
private inline proc tagOf(hash: uint): uint do return (hash * 0x9e3779b97f4a7c15) >> 57;

// An entry is a record with a field `key`.
record _hashTable {
  type entryType;
  var entries: c_ptr(entryType);
  var states: c_ptr(uint);
  // Zero or a power of two.
  var groups: int;
  var size: int;
  // How many more empty slots may fill before the table is seven eighths used.
  var room: int;

  proc deinit() {
    if groups == 0 then return;
    if !__primitive("is pod", entryType) then
      for slot in fullSlots() do __primitive("drop", entries[slot]);
    _freeRaw(entries);
    _freeRaw(states);
  }

  inline proc state(slot: int) ref do return (states: c_ptr(uint(8)))[slot];
  inline proc slotCount: int do return groups * groupSize;

  iter fullSlots(slots: range = 0..<slotCount) {
    for slot in slots do
      if state(slot) < removed then yield slot;
  }

  // The slots of each task of a `forall`.
  iter shares() {
    const tasks = _taskCount(size, grain=1);
    for task in 0..<tasks do yield _share(slotCount, tasks, task);
  }

  // The full slots at `positions` of the iteration order, which is how a follower is told its share.
  iter slotsAt(positions) {
    if positions.size > 0 && positions.high >= size then halt("zippered iterations have non-equal lengths");
    var slot = -1, position = -1;
    for wanted in positions {
      const direction = if wanted > position then 1 else -1;
      while position != wanted {
        slot += direction;
        if state(slot) < removed then position += direction;
      }
      yield slot;
    }
  }

  // The slot of `key`, or -1.
  inline proc find(const key): int do return find(key, _hash(key));

  inline proc find(const key, hash: uint): int {
    if groups == 0 then return -1;
    var group = hash: int & (groups - 1), leap = 0;
    while true {
      const word = states[group];
      var candidates = matching(word, tagOf(hash));
      while candidates != 0 {
        const slot = firstSlot(group, candidates);
        if _areEqual(entries[slot].key, key) then return slot;
        candidates &= candidates - 1;
      }
      if empties(word) != 0 then break;
      leap += 1;
      group = (group + leap) & (groups - 1);
    }
    return -1;
  }

  // Takes a slot for a key that is absent. The caller initialises its entry.
  inline proc ref claim(hash: uint): int {
    if room == 0 then rebuild(size + size / 2 + 1);
    return occupy(hash);
  }

  inline proc ref occupy(hash: uint): int {
    var group = hash: int & (groups - 1), leap = 0;
    while vacancies(states[group]) == 0 {
      leap += 1;
      group = (group + leap) & (groups - 1);
    }
    const slot = firstSlot(group, vacancies(states[group]));
    room -= (state(slot) == empty): int;
    state(slot) = tagOf(hash): uint(8);
    size += 1;
    return slot;
  }

  // Frees a slot whose entry the caller has dropped or taken. No probe has gone past a group with an empty slot.
  inline proc ref vacate(slot: int) {
    const endsProbes = empties(states[slot / groupSize]) != 0;
    state(slot) = if endsProbes then empty else removed;
    room += endsProbes: int;
    size -= 1;
  }

  proc ref remove(const key): bool {
    const slot = find(key);
    if slot < 0 then return false;
    __primitive("drop", entries[slot]);
    vacate(slot);
    return true;
  }

  inline proc ref reserve(count: int) {
    if count > size + room then rebuild(count);
  }

  // Moves the entries to a table with room for `count`.
  proc ref rebuild(count: int) {
    var old: _hashTable(entryType);
    exchange(old);
    groups = 1;
    while groups * (groupSize - 1) < count do groups *= 2;
    room = groups * (groupSize - 1);
    entries = _allocateRaw(entryType, slotCount);
    states = _allocateRaw(uint, groups);
    for group in 0..<groups do states[group] = empty: uint * lowBits;
    for slot in old.fullSlots() {
      _relocate(entries + occupy(_hash(old.entries[slot].key)), old.entries + slot);
      old.state(slot) = empty;
    }
  }

  // This table must have no storage yet.
  proc ref copyFrom(const ref other: _hashTable(entryType)) {
    if other.size == 0 then return;
    (groups, size, room) = (other.groups, other.size, other.room);
    entries = _allocateRaw(entryType, slotCount);
    states = _allocateRaw(uint, groups);
    _relocate(states, other.states, groups);
    for slot in fullSlots() do __primitive("init", entries[slot], other.entries[slot]);
  }

  inline proc ref exchange(ref other: _hashTable(entryType)) do
    _exchange(__primitive("address", this), __primitive("address", other));

  proc ref clear() {
    var old: _hashTable(entryType);
    exchange(old);
  }
}

// The table picks its own threshold; the argument is only checked.
proc _checkResizeThreshold(resizeThreshold: real) {
  if resizeThreshold <= 0 || resizeThreshold >= 1 then
    warning("'resizeThreshold' must be between 0 and 1. 'resizeThreshold' will be set to 0.5");
}

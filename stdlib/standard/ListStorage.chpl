// Where a list keeps its elements, which never move. Users do not import it.
//
// A list that can get one of the runtime's few reserved spaces is flat: it grows there, and keeps that memory until it
// is cleared. Any other is a chain of blocks.

use Containers;

private extern proc steeple_reserve_space(): c_ptr(void);
private extern proc steeple_extend_space(space: c_ptr(void), size: int, site: uint(32));
private extern proc steeple_release_space(space: c_ptr(void));

// Block `b` holds `firstBlock << b` elements.
private param firstBlockBits = 3, firstBlock = 1 << firstBlockBits;
// The table of blocks grows by so many.
private param tableStep = 8;

inline proc _blockOf(i: int): int do
  return (63 ^ __primitive("leading_zeros", (i + firstBlock): uint): int) - firstBlockBits;

inline proc _blockStart(block: int): int do return (firstBlock << block) - firstBlock;

// It is changed by value, since a list whose address is not taken can stay in registers.
record _listBlocks {
  type eltType;
  var table: c_ptr(c_ptr(eltType));
  var count: int;
  // The run in which the list ends, which has room for the indices `floor..<limit`.
  var tail: c_ptr(eltType);
  var floor, limit: int;

  inline proc isFlat: bool do return count == 0 && tail != nil;
  inline proc inTail(i: int): c_ptr(eltType) do return tail + (i - floor);

  inline proc inChain(i: int): c_ptr(eltType) {
    const block = _blockOf(i);
    return table[block] + (i - _blockStart(block));
  }
}

// Makes the tail hold index `i`. A chain keeps one spare block, so that pushing and popping at a boundary does not
// allocate each time.
proc _endingAt(in blocks: _listBlocks(?), i: int) {
  type eltType = blocks.eltType;
  const last = _blockOf(i);
  blocks.limit = _blockStart(last + 1);
  if blocks.tail == nil then blocks.tail = steeple_reserve_space(): c_ptr(eltType);
  if blocks.isFlat {
    steeple_extend_space(blocks.tail: c_ptr(void), blocks.limit * __primitive("size of", eltType), __primitive("site"));
    return blocks;
  }
  while blocks.count > last + 2 {
    blocks.count -= 1;
    _freeRaw(blocks.table[blocks.count]);
  }
  while blocks.count <= last {
    if blocks.count % tableStep == 0 {
      const larger = _allocateRaw(c_ptr(eltType), blocks.count + tableStep);
      _relocate(larger, blocks.table, blocks.count);
      _freeRaw(blocks.table);
      blocks.table = larger;
    }
    blocks.table[blocks.count] = _allocateRaw(eltType, firstBlock << blocks.count);
    blocks.count += 1;
  }
  blocks.tail = blocks.table[last];
  blocks.floor = _blockStart(last);
  return blocks;
}

// Drops the first `size` elements, and frees all.
proc _releaseBlocks(in blocks: _listBlocks(?), size: int) {
  if !__primitive("is pod", blocks.eltType) then
    for i in 0..<size do __primitive("drop", (if blocks.isFlat then blocks.inTail(i) else blocks.inChain(i)).deref());
  if blocks.isFlat then steeple_release_space(blocks.tail: c_ptr(void));
  for block in 0..<blocks.count do _freeRaw(blocks.table[block]);
  _freeRaw(blocks.table);
}

// Divides a bounded range into chunks of consecutive indices.

// Where the indices go that do not divide evenly: spread throughout; packed to the front, which may leave fewer
// chunks; or one more in each of the first chunks.
enum RemElems { Thru, Pack, Mod }

// There are never more chunks than indices.
iter chunks(r: range(?), numChunks: integral, remPol: RemElems = RemElems.Thru) where r.isBounded() {
  for (first, last) in chunksOrder(r, numChunks, remPol) do yield between(r, first, last);
}

proc chunk(r: range(?), numChunks: integral, idx: integral, remPol: RemElems = RemElems.Thru) where r.isBounded() {
  const (first, last) = chunkOrder(r, numChunks, idx, remPol);
  return between(r, first, last);
}

// The same chunks, as the positions in `r` of their first and last indices.
iter chunksOrder(r: range(?), numChunks: integral, remPol: RemElems = RemElems.Thru) where r.isBounded() {
  for idx in 0..<min(numChunks: int, r.size) {
    const (first, last) = chunkOrder(r, numChunks, idx, remPol);
    if first <= last then yield (first, last);
  }
}

proc chunkOrder(r: range(?), numChunks: integral, idx: integral, remPol: RemElems = RemElems.Thru) where r.isBounded() {
  const count = min(numChunks: int, r.size);
  if idx < 0 || idx >= count then return (1: r.idxType, 0: r.idxType);
  const (first, next) = (start(r.size, count, idx: int, remPol), start(r.size, count, idx: int + 1, remPol));
  return if first == next then (1: r.idxType, 0: r.idxType) else (first: r.idxType, (next - 1): r.idxType);
}

// The blocks that fall to task `tid` when blocks of `blockSize` indices are dealt to `nTasks` tasks in turn.
iter blockCyclicChunks(r: range(?), blockSize: integral, tid: integral, nTasks: integral) where r.isBounded() {
  if blockSize <= 0 || nTasks <= 0 then halt("blockSize and nTasks must be positive");
  if tid < 0 || tid >= nTasks then halt("tid must lie in 0..<nTasks");
  const width = blockSize: int;
  for first in tid: int * width..<r.size by nTasks: int * width do
    yield between(r, first, min(first + width, r.size) - 1);
}

// The position at which chunk `idx` of `count` starts.
private proc start(size: int, count: int, idx: int, policy: RemElems): int {
  const (each, spare) = (size / count, size % count);
  if policy == RemElems.Mod then return idx * each + min(idx, spare);
  if policy == RemElems.Pack then return min(size, idx * (each + (spare > 0): int));
  return idx * each + (idx * spare + count - 1) / count;
}

private proc between(r: range(?), first: integral, last: integral) {
  if last < first then return r._between(1, 0);
  const (a, b) = (r.orderToIndex(first): int, r.orderToIndex(last): int);
  return if r.stride > 0 then r._between(a, b) else r._between(b, a);
}

// Hands out the iterations of a range or domain to tasks that ask; part of DynamicIters and DistributedIters.

use Containers;

record _schedule {
  param rank: int;
  // The positions of each dimension. Those of `parDim` that are left are `next..<end`.
  var whole: rank*range;
  var parDim, tasks, next, end: int;
  // A chunk is this fraction of what is left, if that is more than `leastSize`.
  var divisor, leastSize: int;

  // Tasks may run this at once.
  iter claimBlocks() {
    const counter = __primitive("address", next);
    while true {
      const left = end - __primitive("atomic_add", int, counter, 0);
      if left <= 0 then break;
      const size = min(left, max(leastSize, left / divisor));
      const first = __primitive("atomic_add", int, counter, size);
      if first >= end then break;
      var block = whole;
      block(parDim) = first..<min(first + size, end);
      yield block;
    }
  }
}

private proc dimsOf(c) {
  if isRange(c) then return (c,);
  else if isDomain(c) && c.isRectangular() then return c.dims();
  else compilerError("only a range or a rectangular domain can be scheduled dynamically");
}

proc _scheduleOf(c, parDim: int, numTasks: int, leastSize: int, shrinks: bool) {
  const dims = dimsOf(c);
  if parDim < 0 || parDim >= dims.size then halt("parDim must be a dimension of the domain");
  var whole: dims.size*range;
  for param d in 0..<dims.size do whole(d) = 0..<dims(d).size;
  const size = whole(parDim).size;
  const tasks = if numTasks > 0 then max(1, min(numTasks, size)) else _taskCount(size, leastSize);
  return new _schedule(dims.size, whole, parDim, tasks, 0, size, if shrinks then tasks else max(int), leastSize);
}

// The indices of `c` at the positions that a leader gave.
iter _indicesAt(c, followThis) {
  const dims = dimsOf(c);
  for positions in {(...followThis)} {
    if dims.size == 1 {
      yield dims(0).orderToIndex(positions);
    } else {
      var i: c.fullIdxType;
      for param d in 0..<dims.size do i(d) = dims(d).orderToIndex(positions(d));
      yield i;
    }
  }
}

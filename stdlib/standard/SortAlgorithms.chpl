// Sorting of contiguous host memory. Elements move as bits. `order.precedes(a, b)` compares two; if it is no strict
// order, the result is still a permutation.

use Containers;

private param shortRun = 16;
private param elementsPerTask = 1 << 14;

proc _sortRun(data: c_ptr, count: int, const order, param stable: bool) {
  if count < 2 || settleMonotonic(data, count, order) then return;
  const tasks = _taskCount(count, elementsPerTask);
  if tasks == 1 && !stable {
    quicksort(data, count, order, nil, depthLimit(count));
    return;
  }
  const scratch = _allocateRaw(data.eltType, count);
  coforall task in 0..<tasks {
    const part = _share(count, tasks, task);
    if stable then mergeSort(data + part.lowBound, part.size, order, scratch + part.lowBound, toScratch=false);
    else quicksort(data + part.lowBound, part.size, order, nil, depthLimit(count));
  }
  mergeShares(data, count, order, scratch, tasks);
  _freeRaw(scratch);
}

// Finishes at once with a run that is in order, or strictly descends.
private proc settleMonotonic(data: c_ptr, count: int, const order): bool {
  const descends = order.precedes(data[1], data[0]);
  for i in 2..<count do
    if order.precedes(data[i], data[i - 1]) != descends then return false;
  if descends then
    for i in 0..<count / 2 do _exchange(data + i, data + (count - 1 - i));
  return true;
}

// Stable. For small plain values, doing every comparison costs less than mispredicting when to stop.
private inline proc insertionSort(data: c_ptr, count: int, const order) {
  param isCheap = __primitive("is pod", data.eltType) && __primitive("size of", data.eltType) <= 8;
  for i in 1..<count {
    var held = __primitive("take", data[i]);
    var gap = i;
    if isCheap {
      while gap > 0 {
        const other = data[gap - 1], goesOn = order.precedes(held, other);
        data[gap] = if goesOn then other else held;
        held = if goesOn then held else other;
        gap -= 1;
      }
    } else {
      while gap > 0 && order.precedes(held, data[gap - 1]) {
        _relocate(data + gap, data + (gap - 1));
        gap -= 1;
      }
    }
    __primitive("init", data[gap], held);
  }
}

// Pattern-defeating quicksort (Peters, 2021), with a partition that does not branch on comparisons.

private inline proc depthLimit(count: int): int do return 2 * (64 - __primitive("leading_zeros", count: uint): int);

// `floor`, if not nil, is an earlier pivot that no element precedes.
private proc quicksort(in data: c_ptr, in count: int, const order, in floor: data.type, in depthLeft: int): void {
  while count > shortRun {
    if depthLeft == 0 {
      heapsort(data, count, order);
      return;
    }
    depthLeft -= 1;
    const eighth = count / 8;
    const pivot = pseudomedian(data, data + 4 * eighth, data + 7 * eighth, eighth, order);
    _exchange(data, pivot);
    var settled: int;
    if floor != nil && !order.precedes(floor.deref(), data[0]) {
      // The pivot is the least value, so all that equal it are done.
      settled = partition(data, count, order, equalsGoLeft=true);
    } else {
      settled = partition(data, count, order, equalsGoLeft=false);
      quicksort(data, settled, order, floor, depthLeft);
    }
    floor = data + settled;
    data = floor + 1;
    count -= settled + 1;
  }
  insertionSort(data, count, order);
}

// The median of three samples, each taken likewise from the `span` elements that start there.
private proc pseudomedian(in a: c_ptr, in b: a.type, in c: a.type, span: int, const order): a.type {
  if span >= 8 {
    const eighth = span / 8;
    a = pseudomedian(a, a + 4 * eighth, a + 7 * eighth, eighth, order);
    b = pseudomedian(b, b + 4 * eighth, b + 7 * eighth, eighth, order);
    c = pseudomedian(c, c + 4 * eighth, c + 7 * eighth, eighth, order);
  }
  const ab = order.precedes(a.deref(), b.deref()), ac = order.precedes(a.deref(), c.deref());
  const bc = order.precedes(b.deref(), c.deref());
  const other = if bc != ab then c else b;
  return if ab != ac then a else other;
}

// Partitions around `data[0]`, and returns where that ends up. The gap that it leaves trails the scan.
private proc partition(data: c_ptr, count: int, const order, param equalsGoLeft: bool): int {
  var pivot = __primitive("take", data[0]);
  var left = 0;
  for right in 1..<count {
    const goesLeft = if equalsGoLeft then !order.precedes(pivot, data[right]) else order.precedes(data[right], pivot);
    var held = __primitive("take", data[right]);
    _relocate(data + (right - 1), data + left);
    __primitive("init", data[left], held);
    left += goesLeft: int;
  }
  _relocate(data + (count - 1), data + left);
  __primitive("init", data[left], pivot);
  return left;
}

private proc heapsort(data: c_ptr, count: int, const order) {
  for root in 0..<count / 2 by -1 do _siftDown(data, count, root, order);
  for last in 1..<count by -1 {
    _exchange(data, data + last);
    _siftDown(data, last, 0, order);
  }
}

// Restores a binary heap, whose greatest element is first, below `root`.
proc _siftDown(data: c_ptr, count: int, in root: int, const order) {
  var held = __primitive("take", data[root]);
  while 2 * root + 1 < count {
    var child = 2 * root + 1;
    if child + 1 < count then child += order.precedes(data[child], data[child + 1]): int;
    if !order.precedes(held, data[child]) then break;
    _relocate(data + root, data + child);
    root = child;
  }
  __primitive("init", data[root], held);
}

// Merging

// The result is in `data`, or with `toScratch` in `scratch`. The halves go to the other, so each level moves once.
private proc mergeSort(data: c_ptr, count: int, const order, scratch: data.type, toScratch: bool): void {
  if count <= shortRun {
    insertionSort(data, count, order);
    if toScratch then _relocate(scratch, data, count);
    return;
  }
  const half = count / 2;
  mergeSort(data, half, order, scratch, !toScratch);
  mergeSort(data + half, count - half, order, scratch + half, !toScratch);
  const (source, target) = if toScratch then (data, scratch) else (scratch, data);
  if !order.precedes(source[half], source[half - 1]) then _relocate(target, source, count);
  else merge(source, half, source + half, count - half, target, order);
}

// Of equal elements, those of `a` go first. Working from both ends overlaps the waits for two comparisons.
private proc merge(a: c_ptr, aCount: int, b: a.type, bCount: int, target: a.type, const order) {
  var i = 0, j = 0, aEnd = aCount, bEnd = bCount;
  inline proc takeLeast(ref i: int, ref j: int) {
    const fromB = order.precedes(b[j], a[i]);
    _relocate(target + (i + j), if fromB then b + j else a + i);
    j += fromB: int;
    i += 1 - fromB: int;
  }
  while aEnd - i > 1 && bEnd - j > 1 {
    takeLeast(i, j);
    const fromA = order.precedes(b[bEnd - 1], a[aEnd - 1]);
    _relocate(target + (aEnd + bEnd - 1), if fromA then a + (aEnd - 1) else b + (bEnd - 1));
    aEnd -= fromA: int;
    bEnd -= 1 - fromA: int;
  }
  while i < aEnd && j < bEnd do takeLeast(i, j);
  if i < aEnd then _relocate(target + (i + j), a + i, aEnd - i); else _relocate(target + (i + j), b + j, bEnd - j);
}

// Merges the sorted shares of `tasks` tasks in rounds, each of which doubles the runs. In every round a task writes
// its own share of the result, from the stretches of two runs that a binary search finds.
private proc mergeShares(data: c_ptr, count: int, const order, scratch: data.type, tasks: int) {
  inline proc start(task: int): int do return _share(count, tasks, min(task, tasks)).lowBound;
  // For each task, how many elements of the first run come before the end of its share.
  const cuts = _allocateRaw(int, tasks);
  var source = data, target = scratch, width = 1;
  while width < tasks {
    for task in 0..<tasks {
      const leader = task - task % (2 * width);
      const low = start(leader), middle = start(leader + width), high = start(leader + 2 * width);
      const before = if task == leader then 0 else cuts[task - 1], written = start(task + 1) - low;
      // Searching only near the last cut keeps the stretches apart, whatever `order` says.
      var least = max(before, written - (high - middle));
      var most = min(before + start(task + 1) - start(task), middle - low);
      while least < most {
        const cut = (least + most) / 2;
        if order.precedes(source[middle + written - cut - 1], source[low + cut]) then most = cut; else least = cut + 1;
      }
      cuts[task] = least;
    }
    coforall task in 0..<tasks {
      const leader = task - task % (2 * width);
      const low = start(leader), before = if task == leader then 0 else cuts[task - 1];
      const fromFirst = cuts[task] - before;
      merge(source + (low + before), fromFirst, source + (start(leader + width) + start(task) - low - before),
            start(task + 1) - start(task) - fromFirst, target + start(task), order);
    }
    source <=> target;
    width *= 2;
  }
  if source != data then
    coforall task in 0..<tasks do _relocate(data + start(task), source + start(task), start(task + 1) - start(task));
  _freeRaw(cuts);
}

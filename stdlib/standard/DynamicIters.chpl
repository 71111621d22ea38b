// Iterators over a range or rectangular domain that balance uneven iterations among the tasks of a `forall`. A domain
// is divided along dimension `parDim`. With `numTasks` 0, there are as many tasks as other parallel loops have.

use Containers, Schedules;

// Chunks of one size, to whichever task is free.

iter dynamic(c, chunkSize: integral = 1, numTasks: int = 0, parDim: int = 0) {
  for i in c do yield i;
}

iter dynamic(c, chunkSize: integral = 1, numTasks: int = 0, parDim: int = 0, param tag: iterKind)
where tag == iterKind.leader {
  if chunkSize <= 0 then halt("DynamicIters: Chunk size must be a positive integer");
  var schedule = _scheduleOf(c, parDim, numTasks, chunkSize: int, shrinks=false);
  coforall 1..schedule.tasks with (ref schedule) do
    for block in schedule.claimBlocks() do yield block;
}

iter dynamic(c, chunkSize: integral = 1, numTasks: int = 0, parDim: int = 0, param tag: iterKind, followThis)
where tag == iterKind.follower {
  for i in _indicesAt(c, followThis) do yield i;
}

// Each chunk is one task's share of what is left.

iter guided(c, numTasks: int = 0, parDim: int = 0) {
  for i in c do yield i;
}

iter guided(c, numTasks: int = 0, parDim: int = 0, param tag: iterKind) where tag == iterKind.leader {
  var schedule = _scheduleOf(c, parDim, numTasks, 1, shrinks=true);
  coforall 1..schedule.tasks with (ref schedule) do
    for block in schedule.claimBlocks() do yield block;
}

iter guided(c, numTasks: int = 0, parDim: int = 0, param tag: iterKind, followThis) where tag == iterKind.follower {
  for i in _indicesAt(c, followThis) do yield i;
}

// Each task starts with an equal share, and takes half of what is left of it at a time. Then it helps with the others'.

iter adaptive(c, numTasks: int = 0, parDim: int = 0) {
  for i in c do yield i;
}

iter adaptive(c, numTasks: int = 0, parDim: int = 0, param tag: iterKind) where tag == iterKind.leader {
  const whole = _scheduleOf(c, parDim, numTasks, 1, shrinks=true);
  var shares: _buffer(whole.type);
  for task in 0..<whole.tasks {
    const positions = _share(whole.end, whole.tasks, task);
    shares.append(whole);
    ref share = shares.data[task];
    (share.next, share.end, share.divisor) = (positions.lowBound, positions.highBound + 1, 2);
  }
  coforall task in 0..<whole.tasks do
    for turn in 0..<whole.tasks do
      for block in shares.data[(task + turn) % whole.tasks].claimBlocks() do yield block;
}

iter adaptive(c, numTasks: int = 0, parDim: int = 0, param tag: iterKind, followThis) where tag == iterKind.follower {
  for i in _indicesAt(c, followThis) do yield i;
}

// Load balancing among locales. There is one, so these balance among its tasks as DynamicIters does, and the arguments
// about locales change nothing.

use Schedules;

iter distributedDynamic(c, chunkSize: integral = 1, numTasks: int = 0, parDim: int = 0, localeChunkSize: integral = 0,
                        coordinated: bool = false, workerLocales = Locales) {
  for i in c do yield i;
}

iter distributedDynamic(c, chunkSize: integral = 1, numTasks: int = 0, parDim: int = 0, localeChunkSize: integral = 0,
                        coordinated: bool = false, workerLocales = Locales, param tag: iterKind)
where tag == iterKind.leader {
  if chunkSize <= 0 then halt("DistributedIters: Chunk size must be a positive integer");
  var schedule = _scheduleOf(c, parDim, numTasks, chunkSize: int, shrinks=false);
  coforall 1..schedule.tasks with (ref schedule) do
    for block in schedule.claimBlocks() do yield block;
}

iter distributedDynamic(c, chunkSize: integral = 1, numTasks: int = 0, parDim: int = 0, localeChunkSize: integral = 0,
                        coordinated: bool = false, workerLocales = Locales, param tag: iterKind, followThis)
where tag == iterKind.follower {
  for i in _indicesAt(c, followThis) do yield i;
}

iter distributedGuided(c, numTasks: int = 0, parDim: int = 0, minChunkSize: integral = 1, coordinated: bool = false,
                       workerLocales = Locales) {
  for i in c do yield i;
}

iter distributedGuided(c, numTasks: int = 0, parDim: int = 0, minChunkSize: integral = 1, coordinated: bool = false,
                       workerLocales = Locales, param tag: iterKind)
where tag == iterKind.leader {
  var schedule = _scheduleOf(c, parDim, numTasks, 1, shrinks=true);
  coforall 1..schedule.tasks with (ref schedule) do
    for block in schedule.claimBlocks() do yield block;
}

iter distributedGuided(c, numTasks: int = 0, parDim: int = 0, minChunkSize: integral = 1, coordinated: bool = false,
                       workerLocales = Locales, param tag: iterKind, followThis)
where tag == iterKind.follower {
  for i in _indicesAt(c, followThis) do yield i;
}

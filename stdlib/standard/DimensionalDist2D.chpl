// Distributes each of two dimensions by its own rule: a `BlockDim`, `BlockCyclicDim` or `ReplicatedDim`. There is one
// locale, on which they all agree.

record dimensionalDist2D {
  proc init(targetLocales: [] locale, di1, di2, name = "", type idxType = int, dataParTasksPerLocale = 0,
            dataParIgnoreRunningTasks = false, dataParMinGranularity = 1) {
    if targetLocales.rank != 2 then compilerError("dimensionalDist2D needs a two-dimensional array of locales");
    if targetLocales.shape != (di1.numLocales, di2.numLocales) then
      halt("the locales of dimensionalDist2D do not have the shape that its dimensions ask for");
    _checkPlacement(targetLocales);
  }

  proc type _distributes() {}
  proc rank param do return 2;
}

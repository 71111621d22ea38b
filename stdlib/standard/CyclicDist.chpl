// Deals indices to locales in turn. There is one locale; `Distributions` has the shared methods.

record cyclicDist {
  param rank: int;
  type idxType = int;
  var startIdx: rank*idxType;

  proc init(startIdx, targetLocales: [] locale = Locales, dataParTasksPerLocale = 0, dataParIgnoreRunningTasks = false,
            dataParMinGranularity = 1, param rank = _rankOf(startIdx),
            type idxType = _spread(rank, startIdx)(0).type) {
    this.rank = rank;
    this.idxType = idxType;
    this.startIdx = _spread(rank, startIdx);
    _checkPlacement(targetLocales);
  }

  proc type _distributes() {}
}

// A block distribution that caches its neighbours' edges. There is one locale, so there is nothing to cache, and
// `updateFluff` does nothing. `Distributions` has the shared methods.

record stencilDist {
  param rank: int;
  type idxType = int;
  var boundingBox: domain(rank, idxType);
  var fluff: rank*idxType;

  proc init(boundingBox: domain(?), targetLocales: [] locale = Locales, dataParTasksPerLocale = 0,
            dataParIgnoreRunningTasks = false, dataParMinGranularity = 1, param rank = boundingBox.rank,
            type idxType = boundingBox.idxType, fluff = _spread(rank, 0: idxType), periodic = false) {
    this.rank = rank;
    this.idxType = idxType;
    this.boundingBox = boundingBox.boundingBox();
    this.fluff = fluff: (rank*idxType);
    _checkPlacement(targetLocales, periodic);
  }

  proc type _distributes() {}
}

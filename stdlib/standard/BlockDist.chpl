// Gives each locale one block of a bounding box. There is one locale; `Distributions` has the shared methods.

record blockDist {
  param rank: int;
  type idxType = int;
  var boundingBox: domain(rank, idxType);

  proc init(boundingBox: domain(?), targetLocales: [] locale = Locales, dataParTasksPerLocale = 0,
            dataParIgnoreRunningTasks = false, dataParMinGranularity = 1, param rank = boundingBox.rank,
            type idxType = boundingBox.idxType) {
    this.rank = rank;
    this.idxType = idxType;
    this.boundingBox = boundingBox.boundingBox();
    _checkPlacement(targetLocales);
  }

  proc type _distributes() {}

  proc ref redistribute(const in newBoundingBox: domain(?)) {
    boundingBox = newBoundingBox.boundingBox();
  }
}

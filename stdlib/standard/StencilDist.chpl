// A block distribution that caches its neighbours' edges. There is one locale, so only a periodic one has any to cache
// (see MappedArrays). `Distributions` has the shared methods.

record stencilDist {
  param rank: int;
  type idxType = int;
  // Whether `periodic` was given.
  param _mayWrap = false;
  var boundingBox: domain(rank, idxType);
  var fluff: rank*idxType;
  var periodic: bool;

  proc init(boundingBox: domain(?), targetLocales: [] locale = Locales, dataParTasksPerLocale = 0,
            dataParIgnoreRunningTasks = false, dataParMinGranularity = 1, param rank = boundingBox.rank,
            type idxType = boundingBox.idxType, fluff = _spread(rank, 0: idxType), periodic: ?p = none) {
    this.rank = rank;
    this.idxType = idxType;
    this._mayWrap = p != nothing;
    this.boundingBox = boundingBox.boundingBox();
    this.fluff = fluff: (rank*idxType);
    this.periodic = if p == nothing then false else periodic;
    _checkPlacement(targetLocales);
  }

  // A param `false` is as good as none.
  proc init(boundingBox: domain(?), targetLocales: [] locale = Locales, dataParTasksPerLocale = 0,
            dataParIgnoreRunningTasks = false, dataParMinGranularity = 1, param rank = boundingBox.rank,
            type idxType = boundingBox.idxType, fluff = _spread(rank, 0: idxType), param periodic: bool)
      where !periodic {
    this.init(boundingBox, targetLocales, rank=rank, idxType=idxType, fluff=fluff);
  }

  proc type _distributes() {}
  proc type _pads() where this._mayWrap {}
  proc _hasBlocks param do return false;
  inline proc _halo do return if periodic then fluff else _spread(rank, 0: idxType);
}

pragma "fn returns aliasing array"
inline proc _anyArray.noFluffView() do return this[this._dom];

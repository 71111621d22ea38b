// Deals blocks of indices to locales in turn. There is one locale; `Distributions` has the shared methods.

record blockCycDist {
  param rank: int;
  type idxType = int;
  var startIdx: rank*idxType;
  var blocksize: rank*int;

  proc init(startIdx, blocksize, targetLocales: [] locale = Locales, dataParTasksPerLocale = 0,
            param rank = _rankOf(startIdx), type idxType = _spread(rank, startIdx)(0).type) {
    this.rank = rank;
    this.idxType = idxType;
    this.startIdx = _spread(rank, startIdx);
    this.blocksize = _spread(rank, blocksize);
    _checkPlacement(targetLocales);
    for size in _spread(rank, blocksize) do
      if size < 1 then halt("a block-cyclic distribution needs a positive block size");
  }

  proc type _distributes() {}
  proc type _pads() {}
  proc _hasBlocks param do return true;
  inline proc _halo do return _spread(rank, 0);

  iter _blocks(dom) {
    if dom.isEmpty() then return;
    var starts: rank*range(idxType, strides=strideKind.any);
    for param d in 0..<rank do
      starts(d) = dom.dim(d).low - (blocksize(d) - 1): idxType..dom.dim(d).high by blocksize(d) align startIdx(d);
    for start in {(...starts)} {
      var block: rank*range(idxType);
      for param d in 0..<rank do block(d) = _spread(rank, start)(d)..#blocksize(d);
      yield dom[block];
    }
  }
}

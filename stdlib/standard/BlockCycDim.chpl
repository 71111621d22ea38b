// A dimension of a `dimensionalDist2D` that is dealt out in blocks.

record BlockCyclicDim {
  const numLocales, lowIdx, blockSize: int;
  const name: string;
  const cycleSizePos: uint;
}

// A dimension of a `dimensionalDist2D` that is cut into one block for each locale.

record BlockDim {
  const numLocales: int;
  const boundingBox: range;

  proc init(numLocales: int, boundingBox: range(?)) {
    this.numLocales = numLocales;
    this.boundingBox = boundingBox.low..boundingBox.high;
  }

  proc init(numLocales: int, boundingBoxLow: int, boundingBoxHigh: int) {
    this.init(numLocales, boundingBoxLow..boundingBoxHigh);
  }
}

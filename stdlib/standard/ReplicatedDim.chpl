// A dimension of a `dimensionalDist2D` that each locale has all of.

record ReplicatedDim {
  const numLocales: int;
}

// Ranges, domains and slices work inside kernels, and distributed arrays are plain ones.

use BlockDist;

on here.gpus[0] {
  const D = blockDist.createDomain(1..3, 1..4), Steps = 2..20 by 3;
  var M: [D] int, Sums: [1..3] int, Facts: [0..5] int;
  @assertOnGpu foreach k in 0..<D.size {
    const (i, j) = D.orderToIndex(k);
    M[i, j] = 10 * i + j + D.expand(-1).contains(i, j): int * 100;
  }
  @assertOnGpu foreach i in 1..3 do
    for m in M[i, 2.. by 2] do Sums[i] += m;
  @assertOnGpu foreach i in 0..5 do
    Facts[i] = Steps.orderToIndex(i) * 100 + Steps[..3 * i].size * 10 + (Steps # i by 2).size;
  writeln(M);
  writeln(Sums, " | ", Facts);
}

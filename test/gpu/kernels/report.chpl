// What --report-gpu says of each loop, and that each optimisation has a switch.
use GPU;

config const n = 40;

on here.gpus[0] {
  const D = {1..n, 1..n}, A = [(i, j) in D] i + j, Pairs = [i in 1..n] (i, i);
  var B = A, Row = A[1, ..], Count = A[1, 1..3];

  forall (j, i) in D with (ref B) do B[i, j] += A[i, j];
  forall (i, j) in D with (ref B) do B[i, j] += A[j, i];
  forall (i, j) in D with (ref B) do
    for k in 1..n do B[i, j] += A[i, k] * A[k, j];
  forall i in 1..n with (ref Row) do Row[i] += + reduce [j in 1..n] B[i, j];
  forall i in 1..n with (ref Row) do
    for j in 1..n do Row[i] ^= B[i, j];
  forall r in Row do
    for pair in Pairs do r += pair(0) - pair(1);
  forall b in B with (ref Count) do gpuAtomicAdd(Count[1 + b % 3], 1);
  writeln(+ reduce Count);
}

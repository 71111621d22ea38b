// A product with a transposed operand in double precision, summed in place.
use Bench;

config const n = 3001, depth = 1003;

on target() {
  const A = [(i, k) in {1..n, 1..depth}] noise(i * depth + k),
        B = [(j, k) in {1..n, 1..depth}] noise((n + j) * depth + k);
  var C: [1..n, 1..n] real;
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall (i, j) in C.domain with (ref C) do
      for k in 1..depth do C[i, j] += A[i, k] * B[j, k];
    t.stop(trial);
    t.see(C[n, 1]);
  }
  t.report(+ reduce [(i, j) in C.domain] C[i, j] * (i % 7));
}

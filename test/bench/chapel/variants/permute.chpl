// Swaps the first and last dimensions of an array of doubles, and adds another.
use Bench;

config const n = 400;

on target() {
  const D = {1..n, 1..n, 1..n};
  const A = [(i, j, k) in D] noise((i * n + j) * n + k), B = [(i, j, k) in D] noise(i + j + k);
  var C: [D] real;
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall (c, b, (i, j, k)) in zip(C, B, D) do c = 2 * A[k, j, i] + b;
    t.stop(trial);
    t.see(C[n, 1, 1]);
  }
  t.report(+ reduce [(i, j, k) in D] C[i, j, k] * (i % 7));
}

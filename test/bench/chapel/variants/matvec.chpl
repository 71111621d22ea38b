// A dense matrix times a vector, as a serial loop along each row.
use Bench;

config const n = 16384;

on target() {
  const A = [(i, j) in {1..n, 1..n}] noise(i * n + j), X = [j in 1..n] noise(j);
  var Y: [1..n] real;
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall i in 1..n with (ref Y) do
      for j in 1..n do Y[i] += A[i, j] * X[j];
    t.stop(trial);
    t.see(Y[n]);
  }
  t.report(+ reduce Y);
}

// A row-wise softmax in single precision: two reductions and a loop, nested in a forall.
use Bench, Math;

config const rows = 1 << 16, n = 1000;

on target() {
  const D = {0..<rows, 0..<n};
  const X = [(i, j) in D] (8 * noise(i * n + j)): real(32);
  var Y: [D] real(32);
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall i in 0..<rows with (ref Y) {
      const peak = max reduce X[i, ..];
      const total = + reduce [j in 0..<n] exp(X[i, j] - peak);
      foreach j in 0..<n with (ref Y) do Y[i, j] = exp(X[i, j] - peak) / total;
    }
    t.stop(trial);
    t.see(Y[rows - 1, 0]);
  }
  t.report(+ reduce [(i, j) in D] Y[i, j]: real * (j % 7));
}

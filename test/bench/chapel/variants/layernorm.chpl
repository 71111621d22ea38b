// Normalises each row in single precision, with three serial loops.
use Bench;

config const rows = 1 << 16, n = 768;

on target() {
  const X = [k in 0..<rows * n] noise(k): real(32);
  var Y: [0..<rows * n] real(32);
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall i in 0..<rows with (ref Y) {
      var mean, variance: real(32);
      for j in 0..<n do mean += X[i * n + j];
      mean /= n: real(32);
      for j in 0..<n do variance += (X[i * n + j] - mean) ** 2;
      const scale = 1 / sqrt(variance / n: real(32));
      for j in 0..<n do Y[i * n + j] = (X[i * n + j] - mean) * scale;
    }
    t.stop(trial);
    t.see(Y[0]);
  }
  t.report(+ reduce [y in Y] abs(y): real);
}

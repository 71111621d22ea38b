// Many small steps towards a maximum, each scaled by two reductions, in single precision and three dimensions.
use Bench;

config const n = 40, steps = 300;

on target() {
  const D = {1..n, 1..n, 1..n}, Weight = [(i, j, k) in D] (0.5 + noise((i * n + j) * n + k)): real(32);
  var X: [D] real(32);
  var t: timer;
  for trial in 0..trials {
    X = 1;
    t.start();
    for 1..steps {
      const peak = max reduce (X * Weight);
      X = (X * Weight / peak + 1) / 2;
      const mean = (+ reduce X) / D.size: real(32);
      X -= mean / 4;
    }
    t.stop(trial);
    t.see(X[n, n, n]);
  }
  t.report(+ reduce [x in X] x: real);
}

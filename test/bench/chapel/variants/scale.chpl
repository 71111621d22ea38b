// Narrow elements in one dimension: several iterations to a thread.
use Bench;

config const n = 1 << 28;

on target() {
  const X = [i in 1..n] (noise(i) * 100): int(32);
  var Y: [1..n] int(32);
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall (y, x) in zip(Y, X) do y = 3 * x + trial: int(32);
    t.stop(trial);
    t.see(Y[n]);
  }
  t.report(+ reduce [y in Y] y: real);
}

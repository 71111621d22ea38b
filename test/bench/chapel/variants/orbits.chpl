// Few iterations, each of them long.
use Bench, Math;

config const n = 6000, steps = 20000;

on target() {
  var Angle = [i in 1..n] noise(i);
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall angle in Angle do
      for 1..steps do angle = 0.5 * cos(angle) + 0.25 * sin(3 * angle) / (1 + angle**2);
    t.stop(trial);
    t.see(Angle[n]);
  }
  t.report(+ reduce Angle);
}

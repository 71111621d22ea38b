// The update step of k-means: atomic variables, both reals and 64-bit integers, in two small arrays.
use Bench;

config const n = 1 << 24, clusters = 20;
param features = 4;

on target() {
  const Point = [(i, f) in {1..n, 1..features}] noise(i * features + f);
  const Nearest = [i in 1..n] 1 + (noise(i) * clusters): int;
  var Sum: [1..clusters, 1..features] atomic real, Members: [1..clusters] atomic int;
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall i in 1..n with (ref Sum, ref Members) {
      const c = Nearest[i];
      Members[c].add(1);
      for f in 1..features do Sum[c, f].add(Point[i, f]);
    }
    t.stop(trial);
    t.see(Members[1].read());
  }
  t.report(+ reduce [(c, f) in Sum.domain] c * Sum[c, f].read() / Members[c].read());
}

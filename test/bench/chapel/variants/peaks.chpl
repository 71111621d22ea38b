// A running maximum of an expression in single precision.
use Bench;

config const n = 1 << 28;

on target() {
  const A = [i in 1..n] (noise(i) * i): real(32);
  var S: [1..n] real(32);
  var t: timer;
  for trial in 0..trials {
    t.start();
    S = max scan (A - 1);
    t.stop(trial);
    t.see(S[n]);
  }
  t.report(+ reduce [s in S] s: real);
}

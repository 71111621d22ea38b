// An image in single precision, convolved with a window whose size only the run knows.
use Bench;

config const n = 8192, reach = 2;

on target() {
  const Inner = {1..n, 1..n}, Window = {-reach..reach, -reach..reach};
  const Image = [(i, j) in Inner.expand(reach)] noise((i + reach) * n + j + reach): real(32);
  const Weight = [(a, b) in Window] (a * b + 2 * a + 9): real(32);
  var Blurred: [Inner] real(32);
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall (i, j) in Inner with (ref Blurred) {
      var sum: real(32);
      for (a, b) in Window do sum += Weight[a, b] * Image[i + a, j + b];
      Blurred[i, j] = sum;
    }
    t.stop(trial);
    t.see(Blurred[n, n]);
  }
  t.report(+ reduce [(i, j) in Inner] Blurred[i, j]: real * (i % 7));
}

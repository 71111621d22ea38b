// A sparse matrix in compressed rows times a vector, as a serial loop over row pointers, in single precision.
use Bench;

config const n = 1 << 20;

on target() {
  const Start = + scan [i in 0..n] if i == 0 then 0: int(32) else (1 + noise(i) * 200): int(32);
  const entries = Start[n];
  const Value = [k in 0..<entries] noise(k): real(32), X = [i in 0..<n] noise(i + n): real(32);
  const Column = [k in 0..<entries] ((k / 100 + 3 * (k % 100)) % n): int(32);
  var Y: [0..<n] real(32);
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall i in 0..<n with (ref Y) {
      var sum: real(32);
      for k in Start[i]..<Start[i + 1] do sum += Value[k] * X[Column[k]];
      Y[i] = sum;
    }
    t.stop(trial);
    t.see(Y[n - 1]);
  }
  t.report(+ reduce [y in Y] y: real);
}

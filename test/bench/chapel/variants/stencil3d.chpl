// A seven-point stencil in single precision, with the loop's dimensions in the wrong order.
use Bench;

config const n = 512;

on target() {
  const Grid = {0..n+1, 0..n+1, 0..n+1};
  const U = [(i, j, k) in Grid] noise((i * n + j) * n + k): real(32);
  var V: [Grid] real(32);
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall (k, i, j) in {1..n, 1..n, 1..n} with (ref V) do
      V[i, j, k] = U[i-1, j, k] + U[i+1, j, k] + U[i, j-1, k] + U[i, j+1, k] + U[i, j, k-1] + U[i, j, k+1]
                   - 5 * U[i, j, k];
    t.stop(trial);
    t.see(V[n, n, n]);
  }
  t.report(+ reduce [v in V] v: real);
}

// A batch of min-plus products of integers, written as a reduction.
use Bench;

config const n = 1024, graphs = 8;

on target() {
  const D = {0..<graphs, 0..<n, 0..<n};
  const Edge = [(g, i, j) in D] (noise((g * n + i) * n + j) * 10000): int(32);
  var Path: [D] int(32);
  var t: timer;
  for trial in 0..trials {
    t.start();
    forall (g, i, j) in D with (ref Path) do
      Path[g, i, j] = min reduce [k in 0..<n] Edge[g, i, k] + Edge[g, k, j];
    t.stop(trial);
    t.see(Path[0, n - 1, 0]);
  }
  t.report(+ reduce [(g, i, j) in D] Path[g, i, j]: real * (i % 7));
}

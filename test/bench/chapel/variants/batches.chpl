// Batches from the host go through two buffers on the GPU by turns.
use Bench, Math;

config const n = 1 << 22, count = 16, terms = 100;

const Input = [(b, i) in {1..count, 1..n}] noise(b * n + i);

on target() {
  var Buffer: [0..1, 1..n] real, Total: [1..n] real;
  var t: timer;
  for trial in 0..trials {
    t.start();
    for b in 1..count {
      ref Batch = Buffer[b % 2, ..];
      Batch = Input[b, ..];
      forall (total, x) in zip(Total, Batch) do
        for k in 1..terms do total += sin(k * x) / k;
    }
    t.stop(trial);
    t.see(Total[n]);
  }
  t.report(+ reduce Total);
}

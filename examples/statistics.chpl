// Array expressions, as in NumPy. `Deviation` is never stored, and the last three reductions share one kernel.

config const n = 100_000;

// The measurements start on the host.
const Samples = [i in 1..n] ((i * i) % 1009): real / 10;

on here.gpus[0] {
  const X = Samples;
  const mean = (+ reduce X) / n;
  const Deviation = X - mean;
  const variance = (+ reduce Deviation ** 2) / n;
  const below = min reduce Deviation, above = max reduce Deviation;

  writef("mean %.4dr, standard deviation %.4dr\n", mean, sqrt(variance));
  writef("from %.4dr below it to %.4dr above\n", -below, above);
}

// Threads of a block exchange values through shared arrays, between barriers.
use GPU, CTypes;

param threads = 64;
config const blocks = 3;

record Pair { var key: int(32); var weight: real; }

proc blockSum(value: int, thread: int): int {
  var partial = createSharedArray(int, threads);
  partial[thread] = value;
  var half = threads / 2;
  while half > 0 {
    syncThreads();
    if thread < half then partial[thread] += partial[thread + half];
    half /= 2;
  }
  syncThreads();
  return partial[0];
}

on here.gpus[0] {
  var Reversed, Sums, Counts: [0..<blocks * threads] int;
  var Weights: [Sums.domain] real;

  @assertOnGpu @gpu.blockSize(threads)
  foreach i in Sums.domain {
    const thread = i % threads;
    // Each call has its own memory.
    var tile = createSharedArray(int, threads), pairs = createSharedArray(Pair, threads);
    tile[thread] = i;
    pairs[thread] = new Pair(i: int(32), 0.5);
    syncThreads();
    Reversed[i] = tile[threads - 1 - thread];
    const next = pairs[(thread + 1) % threads];
    Weights[i] = next.key * next.weight;
    Sums[i] = blockSum(i, thread);
  }
  writeln(Reversed[0..191 by 63]);
  writeln(Weights[62..64]);
  writeln(Sums[5..191 by threads]);

  @assertOnGpu @gpu.blockSize(threads)
  foreach i in Counts.domain {
    ref bins = createSharedCArray(c_array(int(32), 5));
    const thread = i % threads;
    if thread < 5 then bins[thread] = 0;
    syncThreads();
    gpuAtomicAdd(bins[i % 5], 1: int(32));
    syncThreads();
    if thread < 5 then Counts[i] = bins[thread];
  }
  writeln(Counts[0..4], " | ", Counts[64..68]);
}

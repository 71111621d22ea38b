// Steeple's own module: counts what GPUs are really asked to do, after optimisation, by all tasks.

private extern proc steeple_gpu_activity(field: int): int;

record gpuActivity {
  var launches: int;
  // Times that the host waited for queued work.
  var waits: int;
  // Buffers allocated on GPUs.
  var buffers: int;
  // Host arrays that were page-locked.
  var pageLocks: int;
}

// The totals since the program began. It waits for nothing.
proc getGpuActivity(): gpuActivity {
  return new gpuActivity(steeple_gpu_activity(0), steeple_gpu_activity(1), steeple_gpu_activity(2),
                         steeple_gpu_activity(3));
}

// How many copies have run beside kernels since the program began.
proc getOverlappedGpuCopies(): int do return steeple_gpu_activity(4);

operator -(later: gpuActivity, earlier: gpuActivity): gpuActivity {
  return new gpuActivity(later.launches - earlier.launches, later.waits - earlier.waits,
                         later.buffers - earlier.buffers, later.pageLocks - earlier.pageLocks);
}

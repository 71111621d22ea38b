// Prints what a piece of a test asked of the GPU, beside its result.
module Tally {
  use GpuActivity;

  private var before: gpuActivity;

  proc begins() { before = getGpuActivity(); }

  proc used(): gpuActivity do return getGpuActivity() - before;

  // Takes the counts before it reads the result.
  proc ends(name: string, const ref result) {
    const counts = used();
    writeln(name, ": ", counts.launches, " launches, ", counts.buffers, " buffers: ", result);
  }
}

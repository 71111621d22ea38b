// Counts and traces kernel launches, as the source states them, and copies to and from GPUs.

private extern proc steeple_set_gpu_verbose(isOn: bool);
private extern proc steeple_set_gpu_counting(isOn: bool);
private extern proc steeple_reset_gpu_counts();
private extern proc steeple_gpu_counter(field: int): uint;

param gpuDiagsStacktrace = false;
param gpuDiagsPrintUnstable = false;

record gpuDiagnostics {
  var kernel_launch, host_to_device, device_to_host, device_to_device: uint(64);
}

proc startVerboseGpu() do steeple_set_gpu_verbose(true);
proc stopVerboseGpu() do steeple_set_gpu_verbose(false);
proc startGpuDiagnostics() do steeple_set_gpu_counting(true);
proc stopGpuDiagnostics() do steeple_set_gpu_counting(false);
proc resetGpuDiagnostics() do steeple_reset_gpu_counts();

// The result is in host memory, so that asking on a GPU adds no launch or copy to the counts.
proc getGpuDiagnostics() {
  var counts = _allocateHostArray(numLocales, gpuDiagnostics);
  counts._header.data[0] = new gpuDiagnostics(steeple_gpu_counter(0), steeple_gpu_counter(1), steeple_gpu_counter(2),
                                              steeple_gpu_counter(3));
  return counts;
}

// Halts unless each count that is not negative matches.
proc assertGpuDiags(kernel_launch = -1, host_to_device = -1, device_to_host = -1, device_to_device = -1,
                    kernel_launch_um = -1, kernel_launch_aod = -1) {
  param unified = __primitive("setting", "CHPL_GPU_MEM_STRATEGY") == "unified_memory";
  const forStrategy = if unified then kernel_launch_um else kernel_launch_aod;
  var wrong = mismatches(0, if kernel_launch >= 0 then kernel_launch else forStrategy, "launches");
  if !unified {
    wrong += mismatches(1, host_to_device, "host to device communication calls");
    wrong += mismatches(2, device_to_host, "device to host communication calls");
    wrong += mismatches(3, device_to_device, "device to device communication calls");
  }
  assert(wrong == 0, "GPU Diagnostics assertion failed");
}

private proc mismatches(field: int, expected: int, what: string): int {
  const observed = steeple_gpu_counter(field): int;
  if expected < 0 || observed == expected then return 0;
  writeln("Unexpected GPU Diagnostic: observed ", observed, " ", what, " instead of ", expected);
  return 1;
}

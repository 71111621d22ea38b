// Launches count as the source states them: declaring an array is one, and so is each loop or promotion
// that has any iterations.
use GPU, GpuDiagnostics;

config const n = 1000;
var Host: [1..n] int;

on here.gpus[0] {
  startGpuDiagnostics();
  var A, B: [1..n] int;
  assertGpuDiags(kernel_launch_aod = 2, kernel_launch_um = 0);
  @assertOnGpu foreach i in n..0 do A[i] = i;
  assertGpuDiags(kernel_launch_aod = 2, kernel_launch_um = 0);
  var C: [1..n] int;
  C += 1;
  assertGpuDiags(kernel_launch_aod = 4, kernel_launch_um = 1);

  resetGpuDiagnostics();
  foreach i in 1..n do A[i] = i;
  forall b in B do b = 1;
  B = A + B;
  A += 1;
  for i in 1..3 do foreach a in A do a *= 2;
  assertGpuDiags(kernel_launch = 7, host_to_device = 0, device_to_host = 0, device_to_device = 0);

  resetGpuDiagnostics();
  Host = A;
  B = Host;
  B[1..10] = Host[11..20];
  gpuCommWait(asyncGpuComm(A, B));
  stopGpuDiagnostics();
  foreach a in A do a += 1;
  writeln(getGpuDiagnostics());

  startVerboseGpu();
  @gpu.blockSize(128)
  foreach a in A do a += 1;
  Host = A;
  stopVerboseGpu();
}
writeln(Host[1]);
assertGpuDiags(kernel_launch = 5);

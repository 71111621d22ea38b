// With checks on, loops are joined where the checks cannot fail, and the first failure in the source is the one shown.
use Tally, GpuDiagnostics;

config const n = 4;

on here.gpus[0] {
  const D = {1..n};
  var A, B: [D] int = 1;

  startGpuDiagnostics();
  begins();
  const T = A + B;
  forall i in D with (ref A) do A[i] = T[i] * i;
  B += A;
  ends("proved", B);
  stopGpuDiagnostics();
  writeln("launches in the source: ", getGpuDiagnostics()[0].kernel_launch);

  // An empty loop is no launch, and the steps of a time loop are one each.
  const None = {1..n-4}, Inner = {2..n-1};
  resetGpuDiagnostics();
  startGpuDiagnostics();
  begins();
  forall i in None with (ref A) do A[i] = 0;
  A += 1;
  for 1..2*n {
    forall i in Inner with (ref B) do B[i] = A[i - 1] + A[i + 1];
    A <=> B;
  }
  ends("counted", A);
  stopGpuDiagnostics();
  writeln("launches in the source: ", getGpuDiagnostics()[0].kernel_launch);

  forall i in D with (ref A) do A[i + i / n] = 0;
  forall i in D with (ref B) do B[i - 1] = 0;
}

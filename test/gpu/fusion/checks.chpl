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

  forall i in D with (ref A) do A[i + i / n] = 0;
  forall i in D with (ref B) do B[i - 1] = 0;
}

// Slices, other ranks, empty arrays and special reals in the GPU module's algorithms, which count as no launch.
use GPU, GpuDiagnostics, Math;

const OnHost = [3, 2, 1, 5, 4];
writeln(gpuSumReduce(OnHost), " ", gpuMaxLocReduce(OnHost));

on here.gpus[0] {
  var A = [3, 2, 1, 5, 4, 9, 1, 7];
  startGpuDiagnostics();
  const sum = gpuSumReduce(A), least = gpuMinLocReduce(A);
  gpuSort(A);
  gpuScan(A);
  stopGpuDiagnostics();
  writeln(sum, " ", least, " ", A);
  writeln(getGpuDiagnostics()[0]);

  A = [3, 2, 1, 5, 4, 9, 1, 7];
  writeln(gpuSumReduce(A[2..4]), " ", gpuMinLocReduce(A[3..]), " ", gpuSumReduce(A[1..7 by 2]));
  gpuSort(A[0..7 by 2]);
  writeln(A);
  gpuScan(A[4..]);
  writeln(A);
  parallelRadixSort(A, bitsAtATime = 3, chunkSize = 3);
  writeln(A);

  var Grid: [1..3, 10..16 by 2] int;
  forall (i, j) in Grid.domain with (ref Grid) do Grid[i, j] = (i * j) % 29;
  writeln(gpuMaxLocReduce(Grid), " ", gpuSumReduce(Grid[.., 12]));

  var Empty: [1..0] int;
  gpuScan(Empty);
  gpuExternSort(Empty);
  writeln(gpuSumReduce(Empty));

  var Reals = [2.5, 0.0, abs(nan), -inf, -0.0, abs(nan), inf, -1.5];
  writeln(gpuMinLocReduce(Reals));
  gpuSort(Reals);
  writeln(Reals);
}

// The host uses device arrays as it does its own, and moves them in bulk.
use GpuDiagnostics, GPU;

config const n = 20000;
record particle { var mass: real; var hits: int; }
class Grid { var D = {1..4}; var Cells: [D] int; }

proc total(const ref A) {
  var sum = 0;
  for i in A.domain do sum += A[i];
  return sum;
}

proc transfers() {
  const seen = getGpuDiagnostics()[0];
  return seen.host_to_device + seen.device_to_host;
}

on here.gpus[0] var A: [1..n] int;
var B: [1..n] int = 2;
startGpuDiagnostics();
for i in 1..n do A[i] = i;
on here.gpus[0] do A += 1;
writeln(total(A), " ", total(B));
forall i in 1..n do A[i] -= B[i];
for i in 1..n do B[i] = A[n + 1 - i];
writeln(+ reduce A, " ", B[1], " ", transfers() < 100);

on here.gpus[0] var P: [1..3] particle, Counts: [0..1] atomic int, Plain: [0..1] int;
P[2].hits += 4;
ref third = P[3];
third.mass = 1.5;
P[1] <=> P[3];
writeln(P);
forall i in 1..100 do Counts[i % 2].add(i);
coforall 1..2 do forall i in 1..100 do gpuAtomicAdd(Plain[i % 2], 1);
on here.gpus[0] do forall i in 1..10 do Counts[i % 2].add(1);
writeln(Counts, " ", Plain);

on here.gpus[0] var grid = new Grid();
on here.gpus[0] do forall i in grid.D do grid.Cells[i] = i;
grid.D = {3..6};
on here.gpus[0] do grid.Cells += 10;
writeln(grid.Cells, " ", grid.Cells.locale);

on here.gpus[0] {
  var Rows: [1..3] [1..2] int;
  @assertOnGpu forall i in 1..3 do for j in 1..2 do Rows[i][j] = 10 * i + j;
  Rows[2][1] = 0;
  @assertOnGpu forall row in Rows do row += 1;
  writeln(Rows);
}

// A loop may name an object that has been deleted, if it never reaches it.
use CTypes, GpuActivity;
config const n = 100, ready = false;

class Grid {
  var Cells: [1..n] int = 3;
  var scale = 2;
}

// Fills the memory that has just been freed with numbers that are no addresses.
proc spoil() {
  for size in 1..64 {
    var blocks: 8*c_ptr(int);
    for block in blocks {
      block = allocate(int, size: c_size_t);
      for i in 0..<size do block[i] = 1 << 50;
    }
    for block in blocks do deallocate(block);
  }
}

proc fill(ref A, grid: borrowed Grid?, isAlive: bool) {
  forall i in A.domain with (ref A) do A[i] = if isAlive then grid!.Cells[i] else 5;
}

proc report(name: string, const ref A) do writeln(name, ": ", + reduce A);

proc sweep() {
  var A: [1..n] int;
  const grid = new unmanaged Grid();
  ref Cells = grid.Cells, Half = grid.Cells[1..n / 2];
  delete grid;
  spoil();

  forall i in 1..n with (ref A) do A[i] = if ready then grid.Cells[i] * grid.scale else 1;
  report("invariant condition", A);
  forall i in 1..n with (ref A) do if A[i] > 1 then A[i] = grid.Cells[i] * grid.scale;
  report("varying condition", A);
  forall i in 1..n with (ref A) do if A[i] > 1 then A[i] = Cells[i] + Half[1];
  report("reference and slice", A);
  forall i in n..0 with (ref A) do A[i] = grid.Cells[i];
  report("no iterations", A);
  forall i in 1..n with (ref A) do for j in n..0 do A[i] += grid.Cells[j];
  report("no turns", A);
  forall i in 1..n with (ref A) {
    if !ready then continue;
    A[i] = grid.Cells[i];
  }
  report("skipped", A);
  var total = 0;
  for i in 1..n do total += if A[i] > 1 then grid.Cells[i] else 1;
  writeln("serial: ", total);
  fill(A, grid, ready);
  report("formal", A);
}

proc replaceOwner() {
  var A: [1..n] int;
  var owner = new Grid();
  const old = owner.borrow();
  owner = new Grid();
  spoil();
  forall i in 1..n with (ref A) do A[i] = if A[i] > 0 then old.Cells[i] else owner.Cells[i];
  report("replaced", A);
}

// An earlier deletion costs a kernel nothing where it is sure to reach the object.
proc countWaits() {
  var A: [1..n] int;
  const grid = new Grid();
  forall i in 1..n with (ref A) do A[i] = if i > 1 then grid.Cells[i - 1] else 0;
  const before = getGpuActivity();
  forall i in 1..n with (ref A) do A[i] += (if i > 1 then grid.Cells[i - 1] else 0) + grid.scale;
  forall i in 1..n with (ref A) do if !ready then for j in 1..n do A[i] += grid.Cells[j];
  writeln("waits: ", (getGpuActivity() - before).waits);
  report("alive", A);
}

on here.gpus[0] do replaceOwner();
replaceOwner();
on here.gpus[0] do sweep();
sweep();
on here.gpus[0] do countWaits();

// Loads across the threads' axis. Tiled launches have blocks of one dimension.
use Compare;

const gpu = here.gpus[0];

proc transpose(ref B, const ref A, Part) {
  startVerboseGpu();
  forall (i, j) in Part with (ref B) do B[i, j] = A[j, i];
  stopVerboseGpu();
}

proc matrix(type t, m, n) {
  const A = [(j, i) in {2..#n, -5..#m}] pick(j * m + i + 5, 120): t;
  var Wanted: [-5..#m, 2..#n] t;
  for (i, j) in Wanted.domain do Wanted[i, j] = A[j, i];
  on gpu {
    const X = A;
    var Y: [Wanted.domain] t;
    transpose(Y, X, Y.domain);
    expect(t: string + " " + (m, n): string, Y, Wanted);
  }
}

matrix(real(32), 203, 129);
matrix(real(32), 64, 16);
matrix(int(8), 65, 191);
matrix(real, 33, 95);
// Too thin.
matrix(real, 100, 8);

// Two staged arrays, a direct one, and a third dimension between the two that are swapped.
{
  const D = {1..37, 1..5, 1..70}, Swapped = {1..70, 1..5, 1..37};
  const A = [(k, j, i) in Swapped] (pick(i + 40 * k): real(32), j: real(32)),
        B = [(k, j, i) in Swapped] pick(i * j + k), C = [(i, j, k) in D] pick(i + j * k);
  var Wanted: [D] int;
  for (i, j, k) in D do Wanted[i, j, k] = (A[k, j, i](0) * A[k, j, i](1)): int + B[k, j, i] * C[i, j, k];
  on gpu {
    const X = A, Y = B, Z = C;
    var W: [D] int;
    startVerboseGpu();
    forall (i, j, k) in D with (ref W) do W[i, j, k] = (X[k, j, i](0) * X[k, j, i](1)): int + Y[k, j, i] * Z[i, j, k];
    stopVerboseGpu();
    expect("three dimensions", W, Wanted);
  }
}

// A load that only some iterations make, and that the others would make out of bounds.
{
  const A = [(j, i) in {1..40, 1..50}] pick(j * 50 + i);
  var Wanted: [1..50, 1..90] int;
  for (i, j) in Wanted.domain do Wanted[i, j] = if j <= 40 then A[j, i] else -1;
  on gpu {
    const X = A;
    var Y: [Wanted.domain] int;
    forall (i, j) in Y.domain with (ref Y) do Y[i, j] = if j <= 40 then X[j, i] else -1;
    expect("guarded", Y, Wanted);
  }
}

// One corner of an array from its opposite corner.
{
  const A = [(i, j) in {1..80, 1..80}] pick(i * 80 + j): real(32);
  var Wanted = A;
  for (i, j) in {1..40, 41..80} do Wanted[i, j] = A[j, i];
  on gpu {
    var X = A;
    transpose(X, X, {1..40, 41..80});
    expect("aliased arguments", X, Wanted);
  }
}

// Every access runs along the first index of the loop, so threads follow that, in a map and in a reduction.
{
  const A = [(i, j) in {1..3, 1..301}] pick(i * 301 + j);
  var Wanted: [A.domain] int, total = 0;
  for (i, j) in A.domain {
    Wanted[i, j] = A[i, j] * j + i;
    total += A[i, j] * j;
  }
  on gpu {
    const X = A;
    var Y: [A.domain] int;
    forall (j, i) in {1..301, 1..3} with (ref Y) do Y[i, j] = X[i, j] * j + i;
    expect("loop order", Y, Wanted);
    writeln((+ reduce [(j, i) in {1..301, 1..3}] X[i, j] * j) == total);
  }
}

// Several iterations to a thread, 32-bit offsets and wide accesses, in loops just large enough to get them.
use Compare;

const gpu = here.gpus[0];

// One dimension, in place, on a slice that is not aligned.
for n in [262144, 263169, 262144 + 769] {
  const A = [i in 0..n + 3] pick(i, 100): int(16);
  var Wanted = A;
  for i in 3..n + 2 do Wanted[i] = 3 * A[i] + (i % 5): int(16);
  on gpu {
    var X = A;
    forall (x, i) in zip(X[3..n + 2], 3..) do x = 3 * x + (i % 5): int(16);
    expect("slice " + n: string, X, Wanted);
  }
}

// A stencil whose rows do not divide into batches, with 32-bit indices.
{
  const Grid = {-1: int(32)..67: int(32), 0: int(32)..62: int(32), 3: int(32)..71: int(32)}, Inner = Grid.expand(-1);
  const U = [(i, j, k) in Grid] pick(10000 + i * 4000 + j * 70 + k): real(32);
  var Wanted: [Grid] real(32);
  for (i, j, k) in Inner do
    Wanted[i, j, k] = U[i-1, j, k] + 2 * U[i+1, j, k] + 3 * U[i, j-1, k] - U[i, j+1, k] + U[i, j, k-1] * U[i, j, k+1];
  on gpu {
    const X = U;
    var Y: [Grid] real(32);
    forall (i, j, k) in Inner with (ref Y) do
      Y[i, j, k] = X[i-1, j, k] + 2 * X[i+1, j, k] + 3 * X[i, j-1, k] - X[i, j+1, k] + X[i, j, k-1] * X[i, j, k+1];
    expect("stencil", Y, Wanted);
  }
}

// A stencil that tests for the boundary, and one with short inner loops.
{
  const D = {1..515, 1..510}, U = [(i, j) in D] pick(i * 510 + j): real(32);
  var Guarded, Blurred: [D] real(32);
  for (i, j) in D do Guarded[i, j] = if i == 1 || i == 515 || j == 7 then -1 else U[i - 1, j] - 2 * U[i + 1, j];
  for (i, j) in D.expand(-1) do
    for (a, b) in {-1..1, -1..1} do Blurred[i, j] = 2 * Blurred[i, j] + U[i + a, j + b];
  on gpu {
    const X = U;
    var G, B: [D] real(32);
    forall (i, j) in D with (ref G) do
      if i == 1 || i == 515 || j == 7 then G[i, j] = -1; else G[i, j] = X[i - 1, j] - 2 * X[i + 1, j];
    expect("guarded", G, Guarded);
    forall (i, j) in D.expand(-1) with (ref B) do
      for a in -1..1 do
        for b in -1..1 do B[i, j] = 2 * B[i, j] + X[i + a, j + b];
    expect("blurred", B, Blurred);
  }
}

// Accumulators that are read and written in separate statements, with stores between.
{
  const D = {1..211, 1..97}, A = [(i, j) in D] pick(i * 97 + j);
  var Wanted = A, sum = 0, most = 0;
  for w in Wanted {
    sum += w;
    w *= w;
    most = max(most, w);
  }
  on gpu {
    var X = A, s = 0, m = 0;
    forall x in X with (+ reduce s, max reduce m) {
      const before = s;
      const old = x;
      x *= x;
      m reduce= x;
      s = before + old;
    }
    expect("accumulators", X, Wanted);
    writeln(s == sum && m == most);
  }
}

// Tuples of 16, 24 and 12 bytes read in an inner loop.
inline proc tupleOf(type t, i: int) {
  var x: t;
  for param f in 0..<x.size do x(f) = pick(i * 9 + f): x(f).type;
  return x;
}

proc allPairs(type t) {
  const A = [i in 1..203] tupleOf(t, i);
  var Wanted: [2..203] t;
  for i in 2..203 do
    for other in A[2..] do Wanted[i] += other * A[i];
  on gpu {
    const X = A;
    var Y: [2..203] t;
    forall (y, me) in zip(Y, X[2..]) {
      var sum: t;
      for other in X[2..] do sum += other * me;
      y = sum;
    }
    expect(t: string, Y, Wanted);
  }
}

allPairs(4*real(32));
allPairs(6*int(32));
allPairs(3*real(32));

// A load after a store, through arguments that are one array and then two.
proc chain(ref A, const ref B, ref C) {
  forall i in A.domain with (ref A, ref C) do
    for 1..5 {
      A[i] += 1;
      C[i] += B[i];
    }
}

on gpu {
  var A, B, C: [1..3] int;
  chain(A, A, C);
  const Aliased = C;
  chain(A, B, C);
  const Apart = C;
  writeln(Aliased, "; ", Apart);
}

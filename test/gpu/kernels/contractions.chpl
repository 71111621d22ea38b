// Inner loops that read by row and by column. Tiled launches have blocks of 256x1x1, and others 32x8x1.
use Compare;

const gpu = here.gpus[0];

proc filled(D, type t, seed: int) {
  var A: [D] t;
  for (a, i) in zip(A, seed..) do a = pick(i): t;
  return A;
}

proc multiply(ref C, const ref A, const ref B, inner) {
  startVerboseGpu();
  forall (i, j) in C.domain with (ref C) {
    var sum: C.eltType;
    for k in inner do sum += A[i, k] * B[k, j];
    C[i, j] = sum;
  }
  stopVerboseGpu();
}

proc product(m, n, depth) {
  const A = filled({-3..#m, 1..depth}, real(32), 1), B = filled({1..depth, 5..#n}, real(32), 2);
  var Wanted: [-3..#m, 5..#n] real(32);
  for (i, j) in Wanted.domain do
    for k in 1..depth do Wanted[i, j] += A[i, k] * B[k, j];
  on gpu {
    const X = A, Y = B;
    var Z: [Wanted.domain] real(32) = -1;
    multiply(Z, X, Y, 1..depth);
    expect("product " + (m, n, depth): string, Z, Wanted);
  }
}

product(531, 515, 43);
product(33, 8001, 16);
// Too shallow, too small, and empty.
product(531, 515, 7);
product(67, 67, 67);
product(531, 515, 0);

// Both operands transposed, a sum in place, and a recurrence that only the source's order gets right.
{
  const A = filled({1..21, 1..397}, int, 3), B = filled({1..345, 1..21}, int, 4);
  const Start = filled({1..397, 1..345}, int, 5);
  var Wanted = Start;
  for (i, j) in Wanted.domain do
    for k in 1..21 do Wanted[i, j] = 3 * Wanted[i, j] + A[k, i] * B[j, k] - k * i;
  on gpu {
    const X = A, Y = B;
    var Z = Start;
    startVerboseGpu();
    forall (i, j) in Z.domain with (ref Z) do
      for k in 1..21 do Z[i, j] = 3 * Z[i, j] + X[k, i] * Y[j, k] - k * i;
    stopVerboseGpu();
    expect("recurrence", Z, Wanted);
  }
}

// A batch of min-plus squares, written as a reduction, with work after it.
{
  const D = {0..<11, 0..<157, 0..<157}, Edge = filled(D, int(32), 6);
  var Wanted: [D] int(32);
  for (g, i, j) in D {
    var least = max(int(32));
    for k in 0..<157 do least = min(least, Edge[g, i, k] + Edge[g, k, j]);
    Wanted[g, i, j] = if i == j then 0 else least;
  }
  on gpu {
    const E = Edge;
    var Path: [D] int(32);
    forall (g, i, j) in D with (ref Path) {
      const least = min reduce [k in 0..<157] E[g, i, k] + E[g, k, j];
      Path[g, i, j] = if i == j then 0 else least;
    }
    expect("min-plus", Path, Wanted);
  }
}

// Distances between records of two lists.
{
  record point { var x, y: real(32); }
  const P = [(i, k) in {1..300, 1..9}] new point(pick(9 * i + k): real(32), pick(i + k): real(32));
  var Wanted: [1..300, 1..300] real(32);
  for (i, j) in Wanted.domain do
    for k in 1..9 do Wanted[i, j] += abs(P[i, k].x - P[j, k].x) + P[i, k].y * P[j, k].y;
  on gpu {
    const Q = P;
    var Z: [Wanted.domain] real(32);
    forall (i, j) in Z.domain with (ref Z) do
      for k in 1..9 do Z[i, j] += abs(Q[i, k].x - Q[j, k].x) + Q[i, k].y * Q[j, k].y;
    expect("records", Z, Wanted);
  }
}

// Slices of one array, whose rows interleave: the launch cannot tell them apart, and does not tile.
{
  const Whole = filled({1..531, 1..540}, real(32), 7), B = filled({516..540, 1..515}, real(32), 8);
  var Wanted = Whole;
  for (i, j) in {1..531, 1..515} {
    Wanted[i, j] = 0;
    for k in 516..540 do Wanted[i, j] += Whole[i, k] * B[k, j];
  }
  on gpu {
    var W = Whole;
    const Y = B;
    multiply(W[.., 1..515], W[.., 516..540], Y, 516..540);
    expect("overlapping slices", W, Wanted);
  }
}

// The same array as the target and an operand: each turn must see the last turn's store.
proc feedBack(ref C, const ref A, const ref B) {
  forall (i, j) in C.domain with (ref C) do
    for k in 1..9 do C[i, j] += A[i, j] * B[k];
}

{
  const Start = filled({1..50, 1..70}, int, 9), B = filled({1..9}, int, 10);
  var Wanted = Start;
  for w in Wanted do
    for b in B do w += w * b;
  on gpu {
    var Z = Start;
    const Y = B;
    feedBack(Z, Z, Y);
    expect("aliased arguments", Z, Wanted);
  }
}

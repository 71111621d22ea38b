// Loops are joined when they meet only within an iteration, and not otherwise.
use Tally, Time;

config const n = 4;

proc twoUpdates(ref A, const ref B, ref C) {
  forall i in 1..n with (ref A) do A[i] += 1;
  forall i in 1..n with (ref C) do C[i] += B[i];
}

proc readsAhead(ref A, const ref B, ref C) {
  forall i in 1..n with (ref A) do A[i] += 1;
  forall i in 1..n-1 with (ref C) do C[i] = B[i] + B[i + 1];
}

proc scaleBy(ref A, const ref factor: int, ref C) {
  A += 1;
  C *= factor;
}

record grid {
  var D: domain(2);
  var U, V: [D] real(32);

  proc ref relax() {
    forall idx in D with (ref this) do U[idx] += 2;
    forall idx in D with (ref this) do V[idx] -= U[idx];
  }
}

on here.gpus[0] {
  var A, B, C: [1..n] int = 1..n;

  begins();
  A += B;
  C = A * B;
  const sum = + reduce C, top = max reduce A;
  ends("chain", (sum, top));

  const Grid = {0..n+1, 0..n+1}, Inner = {1..n, 1..n};
  var P = [(i, j) in Grid] (i * i + j): real, Q: [Grid] real = 1;
  begins();
  forall (i, j) in Inner with (ref Q) do Q[i, j] = P[i - 1, j] + P[i + 1, j] - 2 * P[i, j];
  const total = + reduce Q;
  ends("interior and whole", total);

  begins();
  forall i in 1..n with (ref A) do A[i] = i * i;
  forall i in 1..n-1 with (ref B) do B[i] = A[i + 1];
  ends("shifted", B);

  var G = new grid({1..2, 1..n});
  begins();
  G.relax();
  ends("fields", G.V[2, n]);

  A = 1..n;
  begins();
  twoUpdates(A, A, A);
  ends("one array under three names", A);

  begins();
  readsAhead(A, A, C);
  ends("aliased arguments", C);

  begins();
  scaleBy(A, A[n], C);
  ends("a reference to an element", C);

  begins();
  forall i in 1..n with (ref A) do A[i] = i;
  forall i in 2..n-1 with (ref B) do B[i] = A[i - 1] + A[i + 1];
  ends("a stencil on the result", B);

  begins();
  forall i in 1..n with (ref A) do A[i] = B[n + 1 - i];
  B += 1;
  ends("a reversed read", A);

  begins();
  A[1..n-1] += 10;
  C[1..n-1] = A[2..n] * 1;
  ends("overlapping slices", C);

  begins();
  const most = max reduce B;
  B -= most;
  ends("the result is needed", B);

  begins();
  A += 1;
  if n > 100 then halt("too large");
  A += 1;
  ends("a halt between", A);

  begins();
  A += 1;
  const now = timeSinceEpoch();
  A += 1;
  ends("a clock read between", A);

  begins();
  A += 1;
  const first = A[1];
  A += first;
  ends("an element read between", A);
}

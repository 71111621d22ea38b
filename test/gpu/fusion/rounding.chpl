// A product that the source stores is rounded before a later loop adds to it, however the loops are fused.
const n = 64;

proc fill(ref X, seed: real) {
  for i in X.domain do X[i] = seed + i / 7.0;
}

proc recomputed(seed: real) {
  var X: [1..n] real;
  fill(X, seed);
  const T = X * X;
  const most = max reduce T;
  return min reduce (most - T) == 0;
}

proc joined(seed: real) {
  var X, T, Stored, Gap: [1..n] real;
  fill(X, seed);
  for i in 1..n do Stored[i] = -(X[i] * seed);
  forall i in 1..n with (ref T) { const product = X[i] * seed; T[i] = -product; }
  Gap = T - Stored;
  return Gap.count(0) == n && T.equals(Stored);
}

proc tiled(seed: real) {
  var U, V, P, Q: [1..n] real;
  fill(U, seed);
  P = U;
  for 1..20 {
    forall i in 2..n-1 with (ref V) do V[i] = 0.3 * (U[i-1] + U[i+1]);
    U <=> V;
  }
  for 1..20 {
    for i in 2..n-1 do Q[i] = 0.3 * (P[i-1] + P[i+1]);
    P <=> Q;
  }
  return U.equals(P);
}

for place in (here, here.gpus[0]) do on place {
  var agreed: 3*int;
  for k in 1..12 do agreed += (recomputed(k / 3.0): int, joined(k / 3.0): int, tiled(k / 3.0): int);
  writeln(agreed);
}

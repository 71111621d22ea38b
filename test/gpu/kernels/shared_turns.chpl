// Iterations take the turns of inner loops together, when the counts are the same for all.
use Compare;

config const n = 515, reach = 1;

proc work(param kind: string, ref B, const ref A, const ref W) {
  if kind == "a window" || kind == "an empty window" then
    forall (i, j) in B.domain.expand(-reach) with (ref B) {
      var sum: B.eltType;
      for (a, b) in W.domain do sum += W[a, b] * A[i + a, j + b];
      B[i, j] = sum;
    }
  else if kind == "two loops, summed in place" then
    forall i in 1..B.size - W.size with (ref B) {
      for k in W.domain do B[i] += W[k] * A[i + k];
      for k in W.domain do B[i] = max(B[i], A[i + k] - W[k] + k);
    }
  else if kind == "a task's own variable" then
    forall i in 1..B.size - W.size with (ref B, var sum: int) do
      for k in W.domain {
        sum = (if k == 0 then 0 else sum) + W[k] * A[i + k];
        B[i] ^= sum;
      }
  else if kind == "counts that differ" then
    forall i in 1..B.size - W.size with (ref B) do
      for k in 0..<i % W.size do B[i] += W[k] * A[i + k];
  else if kind == "an early exit" then
    forall i in 1..B.size - W.size with (ref B) do
      for k in W.domain {
        if A[i + k] > 12 then break;
        B[i] += W[k];
      }
}

proc compare(param kind: string, D, Window, type t) {
  var A, B: [D] t, W: [Window] t;
  for (a, i) in zip(A, 1..) do a = pick(i): t;
  for (w, i) in zip(W, 1..) do w = (i * i % 7): t;
  on here.gpus[0] {
    var C = B;
    const E = A, V = W;
    work(kind, C, E, V);
    on Locales[0] {
      work(kind, B, A, W);
      expect(kind, C, B);
    }
  }
}

compare("a window", {1..n+2, 1..n}, {-reach..reach, -reach..reach}, real(32));
compare("an empty window", {1..n, 1..n}, {-reach..reach, 1..0}, real(32));
compare("two loops, summed in place", {1..n*n}, {0..2*reach}, int);
compare("a task's own variable", {1..n*n}, {0..2*reach}, int);
compare("counts that differ", {1..n*n}, {0..2*reach}, int);
compare("an early exit", {1..n*n}, {0..2*reach}, int);

// Serial loops along rows, whose loads a group of lanes shares while the loop keeps its order.
use Compare;

const gpu = here.gpus[0];

// Each kernel's results depend on the order of the turns.
proc rows(m, n) {
  const A = [(i, j) in {1..m, 1..n}] pick(i * n + j, 100), X = [j in 1..n] pick(j): int(32);
  var Hash, Last: [1..m] int, Scaled = A, total = 0;
  for i in 1..m {
    var best = -1;
    for j in 1..n {
      Hash[i] = 31 * Hash[i] + A[i, j] * X[j];
      if A[i, j] >= best then (best, Last[i]) = (A[i, j], j);
      total += A[i, j];
    }
    for j in 1..n do Scaled[i, j] = best - A[i, j];
  }
  on gpu {
    const Y = X;
    var B = A, H, L: [1..m] int, sum = 0;
    forall i in 1..m with (ref H) do
      for j in 1..n do H[i] = 31 * H[i] + B[i, j] * Y[j];
    forall i in 1..m with (+ reduce sum) do
      for j in 1..n do sum += B[i, j];
    forall i in 1..m with (ref B, ref L) {
      var best = -1, at = 0;
      for j in 1..n {
        const value = B[i, j];
        if value >= best then (best, at) = (value, j);
      }
      for j in 1..n do B[i, j] = best - B[i, j];
      L[i] = at;
    }
    expect("hashes " + (m, n): string, H, Hash);
    expect("places", L, Last);
    expect("rewritten", B, Scaled);
    writeln(sum == total);
  }
}

for (m, n) in [(1, 32), (37, 31), (37, 33), (5, 203)] do rows(m, n);

// Few columns, each long.
{
  const A = [(i, j) in {1..99, 1..13}] pick(i * 13 + j);
  var Wanted: [1..13] int;
  for (i, j) in A.domain do Wanted[j] = 3 * Wanted[j] + A[i, j];
  on gpu {
    const X = A;
    var Y: [1..13] int;
    forall j in 1..13 with (ref Y) do
      for i in 1..99 do Y[j] = 3 * Y[j] + X[i, j];
    expect("columns", Y, Wanted);
  }
}

// Rows of differing lengths, some empty, whose sums of reals round.
{
  const m = 101, Length = [i in 0..<m] if i % 9 == 0 then 0 else pick(i, 150), End = + scan Length;
  const Value = [k in 0..<End[m - 1]] 1 / (1 + pick(k, 1000)): real(32);
  var Wanted: [0..<m] real(32) = 7;
  for i in 0..<m do
    for k in End[i] - Length[i]..<End[i] do Wanted[i] += Value[k];
  on gpu {
    const L = Length, E = End, V = Value;
    var Y: [0..<m] real(32) = 7;
    forall i in 0..<m with (ref Y) do
      for k in E[i] - L[i]..<E[i] do Y[i] += V[k];
    expect("sparse rows", Y, Wanted);
  }
}

// Turns that depend on each other through memory: within an array, through a sum, and through aliased arguments.
proc shift(ref Target, const ref Source) {
  forall i in 1..9 with (ref Target) do
    for j in 2..100 do Target[i, j] = Source[i, j - 1] + 1;
}

{
  const A = [(i, j) in {1..9, 1..100}] pick(i * 100 + j);
  var Running = A, Shifted = A;
  for (i, j) in {1..9, 2..100} {
    Running[i, j] += Running[i, j - 1];
    Shifted[i, j] = Shifted[i, j - 1] + 1;
  }
  on gpu {
    var R = A, S = A, T = A;
    forall i in 1..9 with (ref R) do
      for j in 2..100 do R[i, j] += R[i, j - 1];
    forall i in 1..9 with (ref S) {
      var sum = 0;
      for j in 1..100 {
        sum += S[i, j];
        S[i, j] = sum;
      }
    }
    shift(T, T);
    expect("recurrence", R, Running);
    expect("running sum", S, Running);
    expect("aliased arguments", T, Shifted);
  }
}

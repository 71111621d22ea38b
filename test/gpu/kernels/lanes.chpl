// Parallel loops nested in a forall, at lengths that give groups of every size.
use Compare;

const gpu = here.gpus[0];

// Rows of differing lengths, some empty, updated in place.
proc sparseRows(rows, longest) {
  const Length = [i in 0..<rows] pick(i, longest + 1), End = + scan Length, entries = End[rows - 1];
  const Value = [k in 0..<entries] pick(k): real, Column = [k in 0..<entries] pick(k, rows): int(32);
  const X = [i in 0..<rows] pick(i + 1): real;
  var Wanted: [0..<rows] real = 1.0, total = 0.0;
  for i in 0..<rows {
    for k in End[i] - Length[i]..<End[i] do Wanted[i] += Value[k] * X[Column[k]];
    total += Wanted[i] - 1.0;
  }
  on gpu {
    const L = Length, E = End, V = Value, C = Column, Z = X;
    var Y: [0..<rows] real = 1.0;
    forall i in 0..<rows with (ref Y) do Y[i] += + reduce [k in E[i] - L[i]..<E[i]] V[k] * Z[C[k]];
    expect("sparse rows " + (rows, longest): string, Y, Wanted);
    writeln(total == + reduce [i in 0..<rows] (+ reduce [k in E[i] - L[i]..<E[i]] V[k] * Z[C[k]]));
  }
}

for (rows, longest) in [(1, 700), (3, 9000), (301, 0), (301, 5), (301, 19), (77, 40), (77, 90), (35, 170), (13, 999)] do
  sparseRows(rows, longest);

// Reductions that feed each other, a store between them, and a nested loop that rewrites the row.
proc centre(rows, n) {
  const A = [(i, j) in {1..rows, 1..n}] pick(i * n + j, 100): int(32);
  var Wanted = A, Peak: [1..rows] int(32), Where: [1..rows] int;
  for i in 1..rows {
    var sum: int(32);
    for j in 1..n by -1 do
      if A[i, j] >= Peak[i] then (Peak[i], Where[i]) = (A[i, j], j);
    for j in 1..n do sum += Peak[i] - A[i, j];
    for j in 1..n do Wanted[i, j] = A[i, j] * sum + Peak[i];
  }
  on gpu {
    var X = A, P: [1..rows] int(32), W: [1..rows] int;
    forall i in 1..rows with (ref X, ref P, ref W) {
      const (peak, at) = maxloc reduce [j in 1..n] (X[i, j], j);
      P[i] += peak;
      const sum = + reduce (P[i] - X[i, ..]);
      foreach j in 1..n with (ref X) do X[i, j] = X[i, j] * sum + peak;
      W[i] = at;
    }
    expect("rows " + (rows, n): string, X, Wanted);
    expect("peaks", P, Peak);
    expect("places", W, Where);
  }
}

centre(3, 2501);
centre(7, 333);
centre(131, 17);

// A reduction in a serial loop, one down columns, and one over two dimensions.
{
  const Point = [(i, f) in {1..53, 1..37}] pick(i * 37 + f), Centre = [(c, f) in {1..6, 1..37}] pick(c + f * f);
  var Nearest: [1..53] int, Column: [1..37] int, Block: [1..6] int;
  for i in 1..53 {
    var best = max(int);
    for c in 1..6 {
      var distance = 0;
      for f in 1..37 do distance += abs(Point[i, f] - Centre[c, f]);
      if distance < best then (best, Nearest[i]) = (distance, c);
    }
  }
  for (i, f) in Point.domain {
    Column[f] += Point[i, f];
    for c in 1..6 do Block[c] ^= Point[i, f] * Centre[c, f] + i;
  }
  on gpu {
    const P = Point, C = Centre;
    var N: [1..53] int, S: [1..37] int, B: [1..6] int;
    forall i in 1..53 with (ref N) {
      var best = max(int), nearest = 0;
      for c in 1..6 {
        const distance = + reduce [f in 1..37] abs(P[i, f] - C[c, f]);
        if distance < best then (best, nearest) = (distance, c);
      }
      N[i] = nearest;
    }
    forall f in 1..37 with (ref S) do S[f] = + reduce P[.., f];
    forall c in 1..6 with (ref B) do B[c] = ^ reduce [(i, f) in P.domain] P[i, f] * C[c, f] + i;
    expect("nearest", N, Nearest);
    expect("columns", S, Column);
    expect("blocks", B, Block);
  }
}

// Only some iterations reduce, and one nested loop fills a tuple of the iteration's own.
{
  const A = [(i, j) in {1..45, 0..<64}] pick(i * 64 + j);
  var Some, Own: [1..45] int;
  for (i, j) in A.domain {
    if i % 3 == 0 then Some[i] += A[i, j];
    Own[i] += A[i, j] * j;
  }
  on gpu {
    const X = A;
    var S, O: [1..45] int;
    forall i in 1..45 with (ref S) do
      if i % 3 == 0 then S[i] = + reduce X[i, ..];
    forall i in 1..45 with (ref O) {
      var row: 64*int;
      foreach j in 0..<64 with (ref row) do row[j] = X[i, j] * j;
      O[i] = + reduce [j in 0..<64] row[j];
    }
    expect("conditional", S, Some);
    expect("private tuple", O, Own);
  }
}

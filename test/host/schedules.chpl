// Loops that the host strips, tiles or gives private counters agree with serial loops, at sizes around each edge.
proc value(i: int) do return (i * 37 % 11): real;

proc product(rows: int, columns: int, depth: int) {
  const A = [(i, k) in {1..rows, 0..<depth}] value(i + 3 * k), B = [(k, j) in {0..<depth, 1..columns}] value(j - k + 99);
  var C: [1..rows, 1..columns] real, total = 0.0;
  forall (i, j) in C.domain with (ref C, + reduce total) {
    const bias = value(i + j);
    var sum = bias, terms = 0;
    for k in 0..<depth {
      sum += A[i, k] * B[k, j] + bias;
      if B[k, j] > 4 then terms += 1;
    }
    C[i, j] = sum + terms;
    total += sum + terms;
  }
  var expectedTotal = 0.0;
  for (i, j) in C.domain {
    var expected = value(i + j) * (depth + 1);
    for k in 0..<depth do expected += A[i, k] * B[k, j] + (B[k, j] > 4): real;
    if C[i, j] != expected then return false;
    expectedTotal += expected;
  }
  return total == expectedTotal;
}

// The sum depends on its order, which each iteration must keep.
proc orderedSums(n: int) {
  const Points = [i in 0..<n] (1.0 / (i + 1), 2.0 ** (i % 60));
  var Sums: [0..<n] real;
  foreach (result, mine) in zip(Sums, Points) {
    var sum = 0.0;
    for other in Points do sum += other(1) - mine(0);
    result = sum;
  }
  for i in 0..<n {
    var sum = 0.0;
    for k in 0..<n do sum += Points[k](1) - Points[i](0);
    if Sums[i] != sum then return false;
  }
  return true;
}

// The loops are joined, and the first fills only part of each row of the second.
proc joined(rows: int, columns: int) {
  const Grid = {0..rows+1, 0..columns+2}, Inner = {1..rows, 2..columns};
  const P = [(i, j) in Grid] value(i + 5 * j);
  var Q = [(i, j) in Grid] value(3 * i + j), Expected = Q, expectedTotal = 0.0;
  for (i, j) in Inner do Expected[i, j] += P[i - 1, j] - P[i, j + 1];
  for (i, j) in Grid do expectedTotal += P[i, j] * Expected[i, j];
  forall (i, j) in Inner with (ref Q) do Q[i, j] += P[i - 1, j] - P[i, j + 1];
  const total = + reduce (P * Q);
  return total == expectedTotal && Q.equals(Expected);
}

// A guard of the user's own, around two elements that are the same only if `shift` is zero.
proc guarded(n: int, first: int, count: int, shift: int) {
  var A = [i in 0..<2 * n] i;
  forall i in 0..<n with (ref A) do
    if (i - first): uint < count: uint then A[i] = A[i + shift] + 1;
  for i in 0..<n do
    if A[i] != (if (i - first): uint < count: uint then i + shift + 1 else i) then return false;
  return true;
}

proc transposed(layers: int, rows: int, columns: int) {
  const A = [(j, l, i) in {1..columns, 1..layers, 1..rows}] 1_000_000 * l + 1000 * i + j;
  var B: [1..rows, 1..layers, 1..columns] int, visits = 0;
  forall (i, l, j) in B.domain with (ref B, + reduce visits) {
    B[i, l, j] += A[j, l, i];
    visits += 1;
  }
  for (i, l, j) in B.domain do if B[i, l, j] != 1_000_000 * l + 1000 * i + j then return false;
  return visits == B.size;
}

proc counted(n: int, bins: int) {
  var Counts, Balance: [1..bins] atomic int, Expected: [1..bins] int;
  Counts[1].write(5);
  forall i in 0..<n with (ref Counts, ref Balance) {
    const bin = 1 + i * i % bins;
    Counts[bin].add(2);
    if i % 2 == 0 then Balance[bin].add(i); else Balance[bin].sub(i);
  }
  for i in 0..<n do Expected[1 + i * i % bins] += 2;
  Expected[1] += 5;
  return (&& reduce (Counts.read() == Expected)) && (+ reduce Balance.read()) == -n / 2;
}

for size in [(1, 1, 0), (3, 5, 1), (2, 256, 7), (3, 513, 4), (0, 4, 4)] do write(product((...size)), " ");
writeln();
for n in [0, 1, 511, 1030] do write(orderedSums(n), " ");
writeln();
for size in [(1, 1, 1), (2, 64, 16), (3, 65, 17), (1, 130, 47), (2, 0, 5)] do write(transposed((...size)), " ");
writeln();
for size in [(10, 7), (10_000, 7), (20_000, 2048), (30_000, 2049)] do write(counted((...size)), " ");
writeln();
writeln(&& reduce for (rows, columns) in {0..3, 0..70} do joined(rows, columns));
const Edges = [min(int), -3, -1, 0, 1, 40, 99, 100, max(int)];
for shift in [0, 100] do
  writeln(&& reduce for (a, b) in {Edges.domain.dim(0), Edges.domain.dim(0)} do guarded(100, Edges[a], Edges[b], shift));

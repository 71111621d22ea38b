// Short elements move in packets where they are aligned and have no gaps, and one by one elsewhere.
use Compare;

config const n = 70001;

proc work(param kind: string, ref A, const ref B) {
  var total = 0;
  if kind == "a map" then A = (A + B * 3): A.eltType;
  else if kind == "a count" then total = + reduce (B > 7);
  else if kind == "a fill" then A = 9;
  else if kind == "an update with a sum" then
    forall (a, b) in zip(A, B) with (+ reduce total) { a ^= b: a.type; total += a; }
  else if kind == "positions" then
    forall (i, j) in A.domain with (ref A) do A[i, j] = (B[i, j] + i - j): A.eltType;
  else if kind == "not aligned" then A[2..] += B[..n-1];
  else if kind == "aligned slices" then A[17..] += B[..n-16];
  else if kind == "rows with gaps" then A[.., 2..] -= B[.., 2..];
  else if kind == "a condition" then forall (a, b) in zip(A, B) do if b > 7 then a = b;
  else if kind == "neighbours" then forall i in 1..<n with (ref A) do A[i] = B[i] + B[i + 1];
  else if kind == "one array twice" then total = work("a map", A, A);
  return total;
}

proc compare(param kind: string, D, type target = uint(8), type source = target) {
  var A: [D] target, B: [D] source;
  for (a, b, i) in zip(A, B, 1..) do (a, b) = (pick(i): target, pick(3 * i + 1): source);
  on here.gpus[0] {
    var C = A;
    const E = B, found = work(kind, C, E);
    on Locales[0] {
      if found != work(kind, A, B) then writeln("the totals differ");
      expect(kind, C, A);
    }
  }
}

compare("a map", {1..n});
compare("a map", {1..n/7, 0..6}, int(16), int(8));
compare("a map", {1..n}, real(32), uint(8));
compare("a count", {1..3, 1..5, 1..n/15});
compare("a fill", {1..n}, int(16));
compare("an update with a sum", {1..n}, int(8));
compare("positions", {1..n/3, -1..1}, int(16));
compare("positions", {1..n, 5..5});
compare("not aligned", {1..n});
compare("aligned slices", {1..n});
compare("rows with gaps", {1..n/16, 1..17});
compare("a condition", {1..n});
compare("neighbours", {1..n});
compare("one array twice", {1..n});

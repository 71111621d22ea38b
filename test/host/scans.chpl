// Scans that the host cuts into many stretches agree with serial loops, at sizes around each edge.
proc value(i: int) do return i * 2654435761 % 1009 - 500;

proc sums(n: int) {
  var A = [i in 0..<n] value(i);
  const Peaks = max scan (A + [i in 0..<n] i / 100);
  A = + scan A;
  var sum = 0, peak = min(int);
  for i in 0..<n {
    sum += value(i);
    peak = max(peak, value(i) + i / 100);
    if A[i] != sum || Peaks[i] != peak then return false;
  }
  return true;
}

// The first of equal minima wins, so the order in which stretches are combined shows.
proc places(n: int) {
  const A = [i in 0..<n] value(i) - i / 50_000;
  const Least = minloc scan zip(A, A.domain);
  var least = (max(int), max(int));
  for i in 0..<n {
    if A[i] < least(0) then least = (A[i], i);
    if Least[i] != least then return false;
  }
  return true;
}

for n in [0, 1, 2, 5, 65_535, 65_536, 131_073, 400_003] do writeln(n, " ", sums(n), " ", places(n));

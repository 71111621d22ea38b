// Scans within one tile, across a few, and across more than a block looks back over.
use Compare;

const gpu = here.gpus[0];

proc sums(type t, n) {
  const A = [i in 1..n] pick(i, 3): t;
  var Wanted = A;
  for i in 2..n do Wanted[i] += Wanted[i - 1];
  on gpu {
    var X = A;
    X = + scan X;
    expect(t: string + " " + n: string, X, Wanted);
  }
}

for n in [0, 1, 255, 3839, 3840, 3841, 20011, 32 * 3840, 32 * 3840 + 1, 4200011] do sums(int, n);
sums(real(32), 50021);
sums(uint(8), 9001);

// States of one byte, of two words and of four.
{
  const n = 12007, A = [i in 1..n] pick(i, 100000) - i;
  var Any: [1..n] bool, Range: [1..n] 2*int, Low: [1..n] (int(32), int(32));
  var any = false, range = (max(int), min(int)), low = (max(int(32)), 0: int(32));
  for i in 1..n {
    any ||= i > 5000 && A[i] % 97 == 0;
    range = (min(range(0), A[i]), max(range(1), A[i]));
    if A[i] < low(0) then low = (A[i]: int(32), i: int(32));
    (Any[i], Range[i], Low[i]) = (any, range, low);
  }
  on gpu {
    const X = A;
    const FoundAny = || scan [i in 1..n] i > 5000 && X[i] % 97 == 0, FoundRange = minmax scan X,
          FoundLow = minloc scan [i in 1..n] (X[i]: int(32), i: int(32));
    expect("any", FoundAny, Any);
    expect("minmax", FoundRange, Range);
    expect("minloc", FoundLow, Low);
  }
}

// A state so large that a block has few threads.
{
  var Wanted: [1..1500] 40*int;
  for i in 1..1500 do
    for f in 0..<40 do Wanted[i](f) = pick(i + f);
  const A = Wanted;
  for i in 2..1500 do Wanted[i] += Wanted[i - 1];
  on gpu {
    const X = A, Found = + scan X;
    expect("large state", Found, Wanted);
  }
}

// Sums that round come out the same every time.
on gpu {
  const A = [i in 1..400009] 1.0 / (1 + pick(i, 1000)), First = + scan A;
  var differences = 0;
  for 1..3 {
    const Again = + scan A;
    differences += + reduce (Again != First);
  }
  writeln(differences, " differences");
}

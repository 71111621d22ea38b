// Arrays that only carry values between loops are never stored, and stores that nothing can see are not made.
use Tally;

config const n = 4;

proc centred(const ref A) do return A - (+ reduce A) / A.size;
proc squared(const ref A) { const B = A * A; return B; }
proc dot(const ref A, const ref B) do return + reduce (A * B);

on here.gpus[0] {
  const X = [i in 1..n] i: real;

  begins();
  {
    const mean = (+ reduce X) / n;
    const D = X - mean;
    const spread = + reduce (D * D);
    const Z = D * spread;
    const lo = min reduce Z, hi = max reduce Z, cubes = + reduce (Z * Z * Z);
    ends("moments", (mean, spread, lo, hi, cubes));
  }

  begins();
  {
    const C = centred(X);
    const product = dot(squared(C), X), norm = dot(C, C);
    ends("across procedures", (product, norm));
  }

  const Box = {0..1, 1..2, -1..n-4};
  const V = [(i, j, k) in Box] (i * 4 + j * 2 + k - 1): int(32);
  begins();
  {
    var Odd: [Box] bool, Squares: [Box] int(32);
    forall idx in Box with (ref Odd) do Odd[idx] = V[idx] % 2 == 1;
    forall (square, v) in zip(Squares, V) do square = v * v;
    var total: int(32);
    forall idx in Box with (+ reduce total) do if Odd[idx] then total += Squares[idx];
    ends("masked sum of rank 3", total);
  }

  var Y: [1..n] real;
  begins();
  {
    const Squares = X * X;
    forall i in 2..n-1 with (ref Y) do Y[i] = Squares[i + 1] - Squares[i - 1];
    ends("neighbours", Y);
  }

  begins();
  {
    var T = X;
    T *= 2;
    T += X;
    Y = T - 1;
    ends("updated in turn", Y);
  }

  begins();
  {
    var Pairs: [1..n] 2*real;
    Pairs = [x in X] (x, -x);
    Y = [pair in Pairs] pair(0) * pair(1);
    ends("tuples", Y);
  }

  var Scratch: [1..n] real;
  begins();
  for step in 1..n-1 {
    Scratch = Y + step;
    Y = Scratch * 2;
  }
  ends("declared outside a loop", Y);

  begins();
  Y = + scan (X * X);
  writeln("scan: ", used().buffers, " buffers: ", Y);

  const M = [(i, j) in {1..2, 1..n}] i * 10 + j;
  begins();
  var Transposed: [1..n, 1..2] int;
  forall (i, j) in {1..2, 1..n} with (ref Transposed) do Transposed[j, i] = M[i, j];
  ends("dead fill", Transposed[n, 2]);

  begins();
  {
    const T = X + 1;
    Y = T * 2;
    ends("read later", Y);
    writeln(T);
  }

  begins();
  {
    const T = Y + 1;
    Y = 0;
    const total = + reduce T;
    ends("input overwritten", total);
  }

  begins();
  {
    var T: [1..n] real = 7;
    forall i in 2..n with (ref T) do T[i] = X[i];
    const total = + reduce T;
    ends("partly overwritten", total);
  }

  begins();
  Y = X;
  Y = + scan Y;
  writeln("scan of itself: ", used().buffers, " buffers: ", Y);
}

// An array without a buffer still follows its domain.
var D = {1..n};
{
  var T: [D] int;
  forall i in D with (ref T) do T[i] = i;
  const total = + reduce T;
  D = {1..2*n};
  writeln(total, " ", T.size);
}

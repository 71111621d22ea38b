// What fusion believes about shapes and identities must not outlive whatever changes them.
config const n = 4;

var bound = n;
proc lower() { bound -= 1; }
proc grow(ref D) { D = {1..D.size + 2}; }
proc pick(ref A, ref B, first: bool) ref do return if first then A else B;

proc ownDomains(ref A, ref B) {
  A += 1;
  forall i in B.domain with (ref B) do B[i] += i;
  return (+ reduce A, + reduce B);
}

proc throughReference(ref A, const ref last: int, ref B) {
  forall i in 1..last with (ref A) do A[i] = 2;
  forall i in 1..last with (ref B) do B[i] = A[i];
}

on here.gpus[0] {
  {
    var D = {1..n}, E = {1..n};
    var A: [D] int, B: [E] int;
    grow(D);
    A += 1;
    B += 2;
    writeln("one domain grew: ", + reduce A, " ", + reduce B);
    E = {0..1};
    const T = A * 3;
    B += 1;
    writeln("another was assigned: ", + reduce T, " ", B);
  }
  {
    var A: [1..bound] int;
    lower();
    var B: [1..bound] int;
    A += 1;
    B += 1;
    writeln("a bound changed in a call: ", + reduce A, " ", + reduce B);
  }
  {
    var size = n, total = 0;
    var Last: [1..size] int;
    for 1..2 {
      var Next: [1..size] int = 1;
      Last += 1;
      total += (+ reduce Next) * 100 + (+ reduce Last);
      size += 1;
    }
    writeln("a bound changed in a loop: ", total);
  }
  {
    var A, B: [1..n] int = 1..n;
    ref R = pick(A, B, n > 0);
    forall i in 1..n with (ref A) do A[i] *= 10;
    forall i in 1..n with (ref B) do B[i] = R[n + 1 - i];
    writeln("an alias from a call: ", B);
    ref Shifted = A.reindex(0..n-1);
    forall i in 1..n with (ref A) do A[i] += 1;
    forall i in 1..n-1 with (ref B) do B[i] = Shifted[i];
    writeln("a reindexing: ", B);
  }
  {
    var A: [1..n by 2] int, B: [1..n] int, C: [-2..0] int;
    forall i in A.domain with (ref A) do A[i] = i;
    forall i in 1..n with (ref B) do B[i] = if i % 2 == 1 then A[i] else -1;
    const T = A * 2;
    const last = + reduce [i in A.domain] T[i] * i;
    writeln("strides: ", B, " ", last, " ", ownDomains(A, C), " ", ownDomains(C, C));
  }
  {
    var A, B: [1..n] int;
    A[1] = n;
    throughReference(A, A[1], B);
    writeln("a bound in an element: ", B);
  }
  {
    var T, Sum: [1..n] int;
    for step in 1..3 {
      Sum += T;
      T = Sum + step;
    }
    writeln("carried between turns: ", Sum);
  }
  {
    const Tall = {1..n, 1..1}, Wide = {1..1, 1..n};
    var M: [1..n, 1..n] int;
    forall idx in Tall with (ref M) do M[idx] += 1;
    forall idx in Wide with (ref M) do M[idx] *= 5;
    writeln("neither shape holds the other: ", + reduce M, " ", M[1, 1]);
  }
}

// Long cycles of launches, which a real GPU replays as graphs, keep their order around whatever interrupts them.
config const n = 8, turns = 1000;

proc work(ref A, ref B) {
  var seen = 0;
  for turn in 1..turns {
    forall i in 1..n with (ref B) do B[i] = (A[i % n + 1] * 3 + i) % 1009;
    const sum = + reduce B;
    forall i in 1..n with (ref A) do A[i] = (B[n + 1 - i] + sum) % 1013;
    if turn % 331 == 0 then seen = seen * 1013 + A[1];
    if turn % 457 == 0 then A[2] = turn;
  }
  return seen;
}

var A, B: [1..n] int = 1..n;
const expected = work(A, B);
on here.gpus[0] {
  var C, D: [1..n] int;
  for 1..2 {
    C = 1..n;
    writeln(work(C, D) == expected, " ", C.equals(A));
  }
}

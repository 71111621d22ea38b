// Endless recursion in a kernel is reported at its loop.
config const bottom = -1;

proc descend(k: int): int do return if k == bottom then 0 else (descend(k + 1) ^ k) % 1000;

on here.gpus[0] {
  var A: [1..4] int;
  forall i in 1..4 do A[i] = descend(i);
  writeln(A);
}

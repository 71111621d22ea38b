// Checks that the launch makes for all iterations at once. When its test fails, the checked kernel finds the fault.
config const shift = 0, reach = 0, step = 1, wrap: int(8) = 0, fault = 0;

on here.gpus[0] {
  const A: [0..10, 0..10] int = 1, Line: [-8..8] int;
  var B: [1..9, 1..9] int, C: [1..3] int;
  const Positive: [0..300] int = 1;

  forall (i, j) in B.domain with (ref B) do
    B[i, j] = A[i - 1, j] + A[i + 1, j] + A[i, j - 1] + A[i, j + 1] + Line[i - j + shift];
  writeln(+ reduce B);

  forall (i, j) in {5..5, 9..9} with (ref B) do
    for k in 0..reach do B[i, j] += A[i, j - k * step] + A[k, 0];
  writeln(+ reduce B);

  // In 64 bits the index would be in bounds.
  forall i in 0..0 with (ref C) do
    for k in 0: int(8)..1: int(8) do C[1 + i] += Positive[k + wrap];
  writeln(C[1]);

  // Conditions keep these in bounds, unless they are too lax.
  const lax = (0, fault == 1, fault == 2, fault == 3, fault == 4): (5*int);
  const Row: [1..9] int = 1;
  forall (i, j) in B.domain with (ref B) {
    B[i, j] = 0;
    if i > 1 - lax(1) && 9 + lax(2) > i then B[i, j] += Row[i - 1] + Row[i + 1];
    if j == 1 - lax(3) || j == 9 + lax(4) then continue;
    B[i, j] += Row[j - 1] + Row[j + 1];
  }
  writeln(+ reduce B);

  // The ends of each row come from an array, and the second row is empty.
  const First = [1 - (fault == 5): int, 20, 4], Last = [3, 19, 9 + (fault == 6): int];
  forall i in 0..2 with (ref C) do C[i + 1] = + reduce [k in First[i]..Last[i]] Row[k];
  writeln(+ reduce C);
}

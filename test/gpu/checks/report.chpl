// The report covers promotions, reductions and inner loops.
extern proc rand(): int(32);
proc noise() do return rand() % 1;

var A: [1..4] int;
A += 1;
writeln(+ reduce A);
forall i in 1..2 do
  foreach j in 0..1 do A[2 * i - j] = j;
forall a in A do a += noise();

// Each index of every kind of index set is visited once, and zips pair elements in order.
enum colour { red, green, blue }

proc visits(name, D) {
  var Seen: [D] int;
  on here.gpus[0] {
    var A: [D] int;
    @assertOnGpu forall i in D do A[i] += 1;
    @assertOnGpu foreach (a, k) in zip(A, D) do a += 2 * (D.contains(k): int);
    Seen = A;
  }
  var right = 0;
  for s in Seen do if s == 3 then right += 1;
  writeln(name, ": ", right, " of ", D.size);
}

visits("empty", {1..0});
visits("empty row", {1..3, 1..0});
visits("aligned", {-20..20 by 7 align 3});
visits("thin", {1..700, 5..5});
visits("backwards", {1..9 by -2, 0..7 by 3});
visits("rank 5", {0..1, 1..3, -1..0, 2..4, 0..4});
visits("int(8)", {min(int(8))..max(int(8))});
visits("uint", {max(uint) - 4..max(uint)});
visits("int(32)", {1: int(32)..3: int(32), 0: int(32)..4: int(32)});
visits("enum", {colour.red..colour.blue});
visits("bool", {false..true});

iter doubled(n) {
  foreach i in 1..n do yield 2 * i;
}

on here.gpus[0] {
  var A: [1..2, 1..3] int, B: [0..2 by -2, 10..30 by 10] int;
  @assertOnGpu forall (a, (i, j)) in zip(A, B.domain) do a = 100 * i + j;
  writeln(A);

  var C: [1..8] int;
  @assertOnGpu foreach i in doubled(4) do C[i] = i;
  writeln(C);
  @assertOnGpu forall (c, k) in zip(C, 10..) do c += k;
  writeln(C);

  @assertOnGpu const Squares = [i in 1..9 by -4] i * i;
  writeln(Squares);
  const Picks = [8, 1, 2];
  @assertOnGpu const Gathered = C[Picks] + (1..3);
  writeln(Gathered);
}

// A loop may name a union's inactive field, if it never reaches it.
config const n = 8;
record grid { var Cells: [1..n] int = 2; }
class Node { var Cells: [1..n] int = 3; }
union choice { var plain: int; var held: grid; var linked: owned Node?; }

proc total(const ref it: choice, which: int) {
  var A: [1..n] int;
  forall i in 1..n with (ref A) do
    A[i] = if which == 1 then it.held.Cells[i] else if which == 2 then it.linked!.Cells[i] else it.plain;
  return + reduce A;
}

proc fresh(isHeld: bool) {
  var it: choice;
  if isHeld then it.held = new grid(); else it.plain = 1;
  var A: [1..n] int;
  forall i in 1..n with (ref A) do A[i] = if isHeld then it.held.Cells[i] else 1;
  return + reduce A;
}

for place in (here, here.gpus[0]) do on place {
  var it: choice;
  it.plain = 1;
  write(total(it, 0), " ");
  it.held = new grid();
  write(total(it, 1), " ");
  it.linked = new Node();
  write(total(it, 2), " ");
  it.plain = 4;
  writeln(total(it, 0), " ", fresh(n < 0), " ", fresh(n > 0));
}

// A value is not taken out of a loop that changes it by another name.
use CTypes;

record pair { var a, b: int; }
class Box { var n: int; var A: [1..3] int; }
class Base { var id: int; }
class Holder: Base { var Held: [1..3] int = 4; }
class Plain: Base { var junk = 12345; }
var counter = 0;
proc bump() { counter += 1; }

proc twoNames(ref x: int, const ref y: int, ref Out) {
  forall i in 1..1 with (ref x) { x += 1; Out[i] = y; }
}

proc overlap(ref Low, ref High) {
  forall i in 1..1 { Low[2] = 50; High[3] = High[2] + 1; }
}

proc steps(p: c_ptr(int), const ref x: int, ref Out) {
  for i in 1..3 { p.deref() += 1; const now = x; Out[i] = now; }
}

proc run() {
  var A: [1..3] int;
  var x = 1;
  twoNames(x, x, A);
  write(A[1]);

  twoNames(A[2], A[2], A);
  write(" ", A[1]);

  var p = new pair(10, 20);
  twoNames(p.b, p.b, A);
  write(" ", A[1], " ", p.b);

  counter = 0;
  forall i in 1..1 with (ref counter) { bump(); A[i] = counter; }
  write(" ", A[1]);

  const box = new Box(5), same = box.borrow();
  forall i in 1..1 { box.n += 1; A[i] = same.n; }
  write(" ", A[1]);

  overlap(A[1..2], A[2..3]);
  write(" ", A[3]);

  const q = c_ptrTo(A[1]);
  forall i in 1..1 { q[1] = 70; A[3] = A[2] + 1; }
  write(" ", A[3]);

  // The loop never reads through the nil, nor divides.
  const nothingThere: borrowed Box?, zero = x - 2;
  forall i in 1..3 do A[i] = if nothingThere != nil then nothingThere!.A[i] / zero else i;
  write(" ", A[3]);

  // Nor does it take the object for the class that it is not.
  const plain: owned Base = new Plain();
  forall i in 1..3 {
    const holder = plain.borrow(): borrowed Holder?;
    if holder != nil then A[i] = holder!.Held[i];
  }

  var t = (1, 2);
  for i in 1..3 { t(0) += A[i]; A[i] = t(0); }
  write(" ", A[3]);

  steps(c_ptrTo(x), x, A);
  write(" ", A[3]);

  var D = {1..2};
  var Growing: [D] int;
  for i in 1..5 { D = {1..i}; Growing[i] = i; }
  var Other: [D] int = 9;
  for i in 1..2 { Growing <=> Other; Growing[i] += 10; }
  writeln(" ", Growing[2], " ", Other[1]);
}

run();
on here.gpus[0] do run();

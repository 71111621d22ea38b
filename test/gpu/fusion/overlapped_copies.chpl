// A large copy runs beside queued kernels only if they leave its memory alone.
use GpuActivity, CTypes;

config const n = 1 << 16;

var Ones: [1..n] int = 1, Twos: [1..n] int = 2, Back: [1..n] int;
var before = 0;

proc say(what: string, const ref Found) {
  const overlapped = getOverlappedGpuCopies() - before;
  writeln(what, ": ", overlapped, " overlapped, ", minmax reduce Found);
  before = getOverlappedGpuCopies();
}

on here.gpus[0] {
  var A, B: [1..n] int, Both: [1..2*n] int;
  say("nothing", A);

  A += 5;
  B = Ones;
  A += B;
  say("to another array", A);

  A += 1;
  Back = B;
  say("from another array", Back);

  A += B;
  Back = B;
  say("from an array that a kernel reads", Back);

  A += B;
  B = Twos;
  say("to an array that a kernel reads", A);

  A += 1;
  Back = A;
  say("from an array that a kernel writes", Back);

  A += 1;
  A = Twos;
  say("to an array that a kernel writes", A);

  for turn in 0..3 {
    ref Half = Both[turn % 2 * n + 1..#n];
    Half = if turn < 2 then Ones else Twos;
    A += Half;
  }
  say("two halves by turns", A);

  A += 1;
  B[1..10] = Ones[1..10];
  say("a small copy", B);

  A += 1;
  B = A;
  Back = B;
  say("after a copy within the GPU", Back);

  A += 1;
  var Fresh: [1..n] int = noinit;
  Fresh = Ones;
  say("to a new array", Fresh);

  const pointer = c_ptrTo(B[1]);
  say("nothing", B);
  foreach i in 0..<n do pointer[i] = 7;
  Back = B;
  say("after a kernel that follows a pointer", Back);
}

// Assigning to a domain resizes its arrays, so a loop that does it to an outer one runs on the host.
record row { var D: domain(1); var Values: [D] int; }

on here.gpus[0] {
  var D = {1..8};
  var A: [D] int = 1;
  forall 1..1 with (ref D) do D = {1..3};
  writeln(A);

  var Rows: [1..3] row;
  forall i in 1..3 with (ref Rows) do Rows[i].D = {1..i};
  for r in Rows do writeln(r.Values);

  @assertOnGpu
  forall i in 1..3 with (ref A) {
    var own = {1..0};
    own = {1..2 * i};
    A[i] = own.size;
  }
  writeln(A);
}

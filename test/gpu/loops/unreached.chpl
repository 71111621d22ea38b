// A loop may name module variables that are not yet initialised, if it never reaches them.
config const n = 10;
record grid { var Cells: [1..n] int = 3; }

proc total(ready: bool) {
  var sums: 2*int;
  on here.gpus[0] {
    var A: [1..n] int;
    forall i in 1..n with (ref A) do A[i] = if ready then Later[i] + Middle[2] + later.Cells[i] + first else 7;
    sums(0) = + reduce A;
  }
  for i in 1..n do sums(1) += if ready then Later[i] + Middle[2] + later.Cells[i] + first else 7;
  return sums;
}

writeln(total(n < 0));
var Later: [1..n] int = 1;
ref Middle = Later[2..3];
ref first = Later[1];
var later: grid;
writeln(total(n > 0));

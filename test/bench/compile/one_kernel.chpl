config const n = 1000;

on here.gpus[0] {
  var A: [0..<n] real;
  forall i in 0..<n with (ref A) do A[i] = 2.0 * i;
  writeln(A[n - 1]);
}

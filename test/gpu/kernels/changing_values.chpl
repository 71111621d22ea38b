// One spelling may stand for two values in a turn, and a halt's message shows what memory holds.
config const n = 40, weight = 5;

on here.gpus[0] {
  const weights = (weight, 7, 11);
  var M: [0..<n, 0..<64] int, R: [0..<n] int;
  forall (i, j) in M.domain with (ref M) do M[i, j] = (i + j * j) % 3;
  forall i in 0..<n with (ref R) {
    var hash = 0;
    for j in 0..<64 {
      var k = M[i, j];
      hash = hash * 3 + weights[k];
      k = (k + 1) % 3;
      hash += weights[k];
    }
    R[i] = hash;
  }
  var agreed = 0;
  for i in 0..<n {
    var hash = 0;
    for j in 0..<64 do hash = hash * 3 + weights[(i + j * j) % 3] + weights[(i + j * j + 1) % 3];
    agreed += hash == R[i];
  }
  writeln(agreed);

  R = 41;
  forall i in 1..<n with (ref R) do
    for k in 0..<n {
      R[i] += k;
      if i == 5 && k == 3 then halt("R[0] is ", R[0]);
    }
}

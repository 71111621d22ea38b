// A kernel that wants every register still launches, whether its block size is chosen for it, fixed at the most, or
// known only at run time and modest. So does one that calls the largest functions of Math, at both widths.
use Math;

config const n = 2048, threads = 256;
param width = 100;

inline proc hungry(seed: int): int {
  var state: width * int;
  for param k in 0..<width do state(k) = seed * (k + 3);
  for 1..seed % 3 + 1 do
    for param k in 0..<width do state(k) = state((k + 1) % width) * state((k + 37) % width) + k;
  var total = 0;
  for param k in 0..<width do total ^= state(k);
  return total;
}

proc special(x: ?t): t do return lgamma(x) + tgamma(x) + erfc(x) + sin(x * 1000) + x ** x;

var Expected: [1..n] int;
for i in 1..n do Expected[i] = hungry(i);

on here.gpus[0] {
  var Chosen, Fixed, Late: [1..n] int;
  @assertOnGpu foreach i in 1..n do Chosen[i] = hungry(i);
  @assertOnGpu @gpu.blockSize(1024) foreach i in 1..n do Fixed[i] = hungry(i);
  @assertOnGpu @gpu.blockSize(threads) foreach i in 1..n do Late[i] = hungry(i);
  writeln(Chosen.equals(Expected), " ", Fixed.equals(Expected), " ", Late.equals(Expected));

  var Special: [1..n] (real, real(32));
  @assertOnGpu @gpu.blockSize(1024)
  foreach i in 1..n do Special[i] = (special(i / 512.0), special(i: real(32) / 512));
  var wrong = 0;
  for i in 1..n {
    const exact = special(i / 512.0);
    if abs(Special[i](0) / exact - 1) > 1e-12 || abs(Special[i](1) / exact - 1) > 1e-4 then wrong += 1;
  }
  writeln(wrong);
}

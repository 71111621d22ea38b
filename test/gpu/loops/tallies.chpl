// A reduce intent on an array of integers runs as a kernel if the body only folds values into its elements.
config const n = 10_000;

proc tally() {
  var Count: [0..<7] int = 100, Balance: [1..2, 1..2] int(32), Least: [0..2] int = 5, Bits: [0..1] uint;
  @gpu.assertEligible
  forall i in 1..n with (+ reduce Count, + reduce Balance, min reduce Least, | reduce Bits) {
    Count[i % 7] += 1;
    if i % 2 == 0 then Balance[1, 2] += 3; else Balance[2, 1] -= 1;
    Least[i % 3] reduce= i + 3;
    Bits[i % 2] |= 1: uint << (i % 6);
  }
  writeln(Count, " | ", Least, " | ", Bits);
  writeln(Balance);

  // Too many counters for a block to have its own.
  var Wide: [0..<n] int;
  @gpu.assertEligible
  forall i in 0..<3 * n with (+ reduce Wide) do Wide[i % n] += i / n;
  writeln(min reduce Wide, " ", max reduce Wide);
}

on here.gpus[0] do tally();
tally();

// The outer array may be on another locale.
var OnHost: [0..1] int;
on here.gpus[0] do forall i in 1..n with (+ reduce OnHost) do OnHost[i % 2] += 1;
writeln(OnHost);

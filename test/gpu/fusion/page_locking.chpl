// A large host array is page-locked once it has travelled, and copies keep their order against the host's own accesses.
use Tally;

config const n = 1 << 18;

var Small: [1..1000] int, Large: [1..n] int = 1..n;

on here.gpus[0] {
  var Near: [1..1000] int, Far: [1..n] int;
  begins();
  for 1..3 {
    Near = Small;
    Small = Near;
  }
  Far = Large;
  writeln(used().pageLocks);
  for 1..3 {
    Far = Large;
    Large[n] = -1;
    Far += 1;
    Large = Far;
  }
  writeln(used().pageLocks, " ", Large[1], " ", Large[n] - n);
}

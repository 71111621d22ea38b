// The expected values are what Chapel prints for these seeds.
use Random;

var letters = ["c", "h", "a", "p", "e", "l"];
shuffle(letters, seed=10);
writeln(letters);
var evens: [2..8 by -2] int = 2..8 by -2;
shuffle(evens, seed=20);
writeln(evens);

const start = new randomStream(int, 12345), A = [i in 1..10] i;
var stream = start;
writeln(stream.permute(A), "; ", stream.permute(1..10), "; ", stream.permute({1..10}));
writeln(permute(1..10 by 2, 314159));

stream = new randomStream(int, 12345);
writeln(stream.choose(1..10), " ", stream.choose({1..10}), " ", stream.choose(A));
for n in 2..4 do writeln(stream.sample(1..10, n), "; ", stream.sample({1..10}, n), "; ", stream.sample(A, n));
writeln(sample(1..10, 9, withReplacement=true, seed=12345));

var reals = new randomStream(real, 12345);
const weights = [8.0, 6.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 3.0, 4.0];
for n in 1..4 do
  writeln(reals.sample(1..10, n, weights), "; ", reals.sample({1..10}, n, weights), "; ", reals.sample(A, n, weights));

try {
  sample(1..10, 11);
} catch e {
  writeln(e);
}

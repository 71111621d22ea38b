// An unbounded range may follow, but as the leader it outruns the array.
const Letters = ["a", "b"];
for (letter, i) in zip(Letters, 1..) do writeln(letter, i);
for (i, letter) in zip(1.., Letters) do writeln(i, letter);

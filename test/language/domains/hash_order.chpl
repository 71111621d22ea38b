// The order of an associative domain is unspecified, but programs record the one that Chapel's table gives: Wang's
// hash of integers and djb2 of strings, in a table of 32 slots that doubles when half full, with triangular probes.

var Few: domain(int) = 1..5, Many: domain(int) = 1..20;
var Words: domain(string) = ["one", "two", "three", "four", "five"];
var Sizes: [Words] int = [word in Words] word.size;
writeln(Few);
writeln(Many);
writeln(Words, " ", Sizes);

// Parallel loops pair indices with other iterands in that order too.
var Listed: [0..<Few.size] int;
forall (slot, i) in zip(Listed, Few) do slot = i;
writeln(Listed);

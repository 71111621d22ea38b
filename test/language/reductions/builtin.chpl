// Every built-in reduction and scan.

const A = [3, -1, 4, -1, 5], Bits = [0b1110, 0b0111, 0b0110], Flags = [true, false, true];
writeln((+ reduce A, * reduce A, min reduce A, max reduce A, minmax reduce A));
writeln((& reduce Bits, | reduce Bits, ^ reduce Bits, && reduce Flags, || reduce Flags, + reduce Flags));
writeln((& reduce Flags, | reduce Flags, ^ reduce Flags, min reduce Flags, max reduce Flags));
writeln(minloc reduce zip(A, A.domain), maxloc reduce zip(A, 10..14));
writeln(+ scan A, " | ", * scan A, " | ", min scan A, " | ", max scan A);
writeln(& scan Bits, " | ", | scan Bits, " | ", ^ scan Bits, " | ", + scan Flags);
writeln(&& scan Flags, " | ", || scan Flags, " | ", minmax scan Bits);
writeln(maxloc scan zip(A, A.domain));

const Grid = [(i, j) in {1..2, 1..3}] (i - 2) ** 2 + (j - 2) ** 2;
writeln(+ reduce Grid, " ", minloc reduce zip(Grid, Grid.domain), " ", + reduce {1..2, 1..3});
writeln(+ scan Grid);
iter odds() { for i in 1..7 by 2 do yield i; }
writeln(+ reduce odds(), " | ", + scan odds(), " | ", + scan (2..4), (+ scan (2..4)).domain);
writeln(+ reduce [a in A] if a > 0 then a, " ", + reduce (A * A), " ", + reduce for i in 1..3 do i);

writeln(+ reduce ["a", "b"], " ", + reduce [1.0 + 2.0i, 3.0 - 1.0i], " ", * reduce [2.0i, 1.0 + 0.0i]);
writeln(+ reduce [(1, 0.5), (2, 0.25)], min reduce [(2, 1), (1, 9), (1, 3)], (+ reduce [1: int(8)]).type: string);
enum grade { low, middle, high }
writeln(max reduce [grade.low, grade.middle], " ", min reduce [2: uint, 1: uint], " ", max reduce [-2.5: real(32)]);
writeln(+ reduce [[1, 2], [10, 20]]);

// With no elements, the result is the operator's identity.
var NoInts: [1..0] int, NoReals: [1..0] real, NoBools: [1..0] bool;
writeln((+ reduce NoInts, * reduce NoInts, & reduce NoInts, && reduce NoBools, || reduce NoBools));
writeln((min reduce NoInts == max(int), min reduce NoReals, max reduce NoReals, (+ scan NoInts).size));

const Holes = [1.0, nan, -2.0, nan];
writeln((min reduce Holes, max reduce Holes, minloc reduce zip(Holes, 0..3), maxloc reduce zip(Holes, 0..3)));

const Long = [i in 1..100_000] i % 1000;
writeln(+ reduce Long, " ", (+ scan Long)[50_000], " ", maxloc reduce zip(Long, Long.domain));

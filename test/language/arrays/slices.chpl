// Slices, rank changes and reindexings share elements with their array; `reshape` copies them.

var A: [1..10] int = 1..10;
writeln(A[3..5], " | ", A[8..], " | ", A[..2], " | ", A[.. by 4], " | ", A # 2, " | ", A[{4..5}], " | ", A # -1);
writeln(A[3..5].domain, A[2..9 by 3].domain, " ", A[2..9 by 3][5], " ", A[2..9][4..][..5], " ", A[7..6].size);
A[1..3] = A[8..10];
A[4..10 by 3] = 0;
writeln(A);
A[1..2] <=> A[5..6];
ref Tail = A[9..];
var Kept = A[9..];
Tail += 1;
writeln(A, " | ", Kept, " ", Kept.domain);
for a in A[1..3 by -1] do write(a, ";");
writeln();

var M: [1..3, 1..4] int = [(i, j) in {1..3, 1..4}] 10 * i + j;
writeln(M[2, ..], " | ", M[.., 3], " | ", M[3, 2..4 by 2], " ", M[.., 1].domain, " ", M[2, ..].rank);
writeln(M[2.., 2..3]);
writeln(M # (1, 2), " | ", M[M.domain.expand(-1)], " | ", M.localSlice(1..1, 3..));
M[.., 1] = M[1, 2..];
M[2, ..] <=> M[3, ..];
writeln(M);
var Cube: [0..2, 0..2, 0..2] int;
Cube[1, .., ..][.., 2] = [7, 8, 9];
writeln(Cube[1, 1, 2], " ", + reduce Cube[.., 2, ..]);

ref Shifted = A.reindex(0..9), Spread = A[1..3].reindex({10..30 by 10});
Shifted[0] = -1;
Spread[30] = -3;
writeln(A[1..3], " ", Spread.domain, " ", M.reindex(0..2, 5..8)[2, 8], " ", M[.., 2].reindex(7..9)[8]);

var Folded = reshape(A[1..6], {1..2, 1..3});
Folded[1, 1] = 0;
writeln(Folded, " | ", A[1]);
writeln(reshape(Folded, {1..6}), " | ", reshape([i in 1..4] i: string, {0..1, 0..1})[1, 0]);
writeln(reshape(1..4, {1..2, 1..2})[2, 1]);

proc clear(ref X: [] int) { X = 0; }
proc total(X: [?D] ?t) do return (D, + reduce X, t: string);
proc middle(X) do return X[X.domain.expand(-1)];
clear(A[3..8]);
var Middle = middle(A);
Middle = 5;
writeln(total(A[9..]), total(M[1, ..]), " ", A);

var Names = ["a", "b", "c"];
Names[1..] = ["x", "y"];
var Front = Names[..1];
writeln(Front);
writeln(M[2..4, ..]);

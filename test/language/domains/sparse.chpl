// Sparse domains, their parents, and the value that sparse arrays hold everywhere else.

var Parent = {1..3, 1..4};
var S: sparse subdomain(Parent);
var A: [S] int;
write(S);
S += (3, 1);
S += [(1, 4), (1, 2)];
writeln(S.add((3, 1)), " ", S.size, " ", S.contains(1, 2), " ", S.contains((2, 2)), " ", S.isSparse());
write(S);
writeln(S.parentDom, S.dims(), S.dim(1), S.shape, S.low, S.high, S.first, S.last, A.shape);

forall (i, j) in S with (ref A) do A[i, j] = 10 * i + j;
write(A);
A.IRV = -1;
const Dense = [ij in Parent] A[ij];
writeln(Dense);
writeln(+ reduce A, " ", + reduce [(i, j) in Parent] A[i, j], " ", A.find(14), A.find(-1));

// A new element starts as the replicated value.
S += (2, 2);
S -= (1, 4);
for (i, a) in zip(S, A) do write(i, a, ";");
writeln();
var B = A;
B *= 2;
writeln(B[3, 1], " ", B[3, 3], " ", A[3, 1]);

S = ((3, 1), (3, 4));
write(A);
S = [i in 1..3] (i, 4 - i);
writeln(S.bulkAdd([(3, 3), (1, 1), (2, 2)]), " ", S.size, " ", A[3, 1]);
{
  var pending = S.createIndexBuffer(size=2);
  for j in 1..3 do pending.add((2, j));
  writeln(S.size);
}
writeln(S.size, " ", S[2..2, ..].size, " ", {3..3, 1..4}[S].size);

const Line = {0..9};
iter squares() { for i in 0..3 by -1 do yield i * i; }
var Squares: sparse subdomain(Line) = squares();
var Fewer: sparse subdomain(Squares) = (4, 9), Copy = Squares;
var Roots: [Squares] real = 0..3, Flags: [Line] bool;
Flags[Fewer] = true;
writeln(Squares, Fewer, Copy.parentDom, " ", Roots, " ", Roots[5], " ", Flags.count(true));

Parent = {1..5, 1..4};
S += (5, 4);
writeln(S.parentDom);
S += (6, 1);

// Arrays as arguments, results, fields and tuple components.

proc byValue(in X: [] int) { X += 1; return X; }
proc byReference(ref X: [] int) { X *= 2; }
proc both(inout X: [1..3] int) { X[1] = 0; }
proc filled(out X: [1..3] int) { X = 4; }
proc typed(n: int): [1..n] real { var R: [1..n] real = 1..n; return R; }
proc converted(): [1..2] real { return [1, 2]; }
proc lazy(n: int) do return [i in 1..n] i * i;
proc withDefault(X: [] int = [7, 8]) do return X.size;
proc sameDomain(X: [?D] int, Y: [D] int) do return + reduce (X * Y);

var A: [1..3] int = 1..3;
writeln(byValue(A), " | ", A);
byReference(A);
both(A);
writeln(A, " | ", sameDomain(A, A));
filled(A);
writeln(A, " | ", typed(2), " | ", converted().domain, " | ", lazy(3), " | ", withDefault(), withDefault(A));

proc whole() ref do return A;
whole()[2] = 0;
writeln(A);

type row = [1..2] int;
var First: row, Second: row = 3, Like: A.type;
writeln(First, " | ", Second, " | ", Like);

class Grid {
  const n: int;
  var Cells: [1..n, 1..n] int = n;
}
record wrapper { var Items; }
writeln(new Grid(2).Cells[2, 1], " ", new wrapper(A).Items, " ", new wrapper([i in 1..2] -i));

proc pair() { var X = [1, 2], Y = ["a"]; return (X, Y); }
var (X, Y) = pair();
var held = (A, 1);
held(0)[1] = 9;
writeln(X, " ", Y, " ", A[1], " ", held);

iter rows() { for i in 1..2 { var R: [1..i] int = i; yield R; } }
for R in rows() do write(R, ";");
writeln();
const Filtered = [i in 1..9] if i % 4 == 0 then i, Serial = for a in A do a + 1;
writeln(Filtered, Filtered.domain, " ", Serial, Serial.domain);

class Cell { var id: int; }
var Owned = [i in 1..2] new Cell(i), Shared: [1..2] shared Cell = [new shared Cell(3), new shared Cell(4)];
writeln(Owned, " ", Shared.id);
var Short: [1..2] int;
proc exact(X: [1..3] int) {}
exact(Short);

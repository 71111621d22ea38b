// Declaring, initialising, assigning, printing and querying rectangular arrays.

iter countdown(n: int) { for i in 1..n by -1 do yield i; }
var Zeros: [1..3] int, Halves: [0..1] real = 0.5, Counted: [1..4] int = 5..8, Given: [1..3] int = countdown(3);
writeln(Zeros, " | ", Halves, " | ", Counted, " | ", Given);
const Mixed = [1, 2.5], Collected = countdown(2), Words = ["x", "y",];
writeln(Mixed, Mixed.domain, Collected.domain, Words.eltType: string, " ", Zeros.type: string);
var Raw: [1..2] int = noinit;
Raw = (4, 5);
var Matrix: [1..2, 1..3] int = ((1, 2, 3), (4, 5, 6));
writeln(Raw);
writeln(Matrix);
const Literal = [1, 2; 3, 4];
writeln(Literal.domain, Literal[1, 0]);
var Cube: [0..1, 0..1, 0..1] int = [(i, j, k) in {0..1, 0..1, 0..1}] 4 * i + 2 * j + k;
writeln(Cube);
var Nothing: [1..0] int;
writeln("[", Nothing, "] ", Nothing.isEmpty(), " ", Counted: real);

writeln((Matrix.rank, Matrix.size, Matrix.shape, Matrix.dims(), Matrix.dim(1), Matrix.sizeAs(uint(8))));
writeln(Matrix.idxType: string, " ", Matrix.fullIdxType: string, " ", Matrix.strides, " ", Counted.indices);
writeln((Matrix.isRectangular(), Matrix.isIrregular(), Matrix.isAssociative(), Matrix.isSparse()));
const corner = (2, 3);
writeln((Matrix[corner], Matrix(1, 2), Counted[(2,)], Counted.first, Counted.last, Matrix.localAccess[2, 1]));
var at: 2*int;
writeln(Matrix.find(5, at), at, Matrix.find(9), " ", Counted.find(7), " ", Counted.find(1));
writeln([1, 2, 1].count(1), " ", Counted.contains(8), " ", Counted.equals([5, 6, 7, 8]), " ", Counted.equals(Given));
writeln(Given == [3, 0, 1], " | ", try! Given.tryCopy());

var Copy = Given;
Copy[1] = 0;
Zeros <=> Given;
writeln(Zeros, " | ", Given, " | ", Copy);
Given = {7..9};
Zeros = Given - 2 * Zeros;
Copy += Given;
Copy *= 2;
writeln(Zeros, " | ", Copy, " | ", -Copy / 2 % 4);
Counted[[1, 4]] = 0;
writeln(Counted, " | ", Counted[[3, 2, 3]]);

var Spaced: [0..10 by 5] int = [1, 2, 3];
enum size { small, medium, large }
var Stock: [size.small..size.large] int, Answers: [false..true] string = ["no", "yes"];
Stock[size.large] = 3;
writeln(Spaced[10], " ", Spaced.domain, " ", Stock, " ", Answers[1 < 2]);

record point { var x, y: int; }
var Points: [1..2] point;
Points.x = [1, 2];
Points.y = 7;
writeln(Points, " | ", + reduce Points.x);

var Ragged = [[1, 2], [3, 4, 5]], Nested: [1..2] [1..3] int;
Nested[2] = Ragged[1];
Nested[1][1] = 9;
writeln(Nested, " | ", Ragged[0].size, " | ", [row in Nested] + reduce row);
Nested = [1, 2, 3];
writeln(Nested[2]);

// A tuple's components convert one by one.
var Reals: [1..2, 1..2] real = ((1, 2.5), (0.5, 4));
proc showPair(Pair: [1..2] real = 1.5) do writeln(Pair);
showPair(Reals[1, ..]);
showPair();

record boxed { var x: int; }
class Boxed { var x: int; }
const Records = new boxed([1, 2]), Objects = new Boxed(3..4);
writeln(Records, " ", Objects, Objects.domain);

// An expression prints as an iterator does: on one line, in the order of iteration.
writeln(Reals + 1, " | ", [(i, j) in Reals.domain] i, " | ", for i in 1..3 by -1 do i);

const Borrows = Objects.borrow(), Codes: [0..1] uint(8) = b"ab";
proc doubled(x: int) do return 2 * x;
const double = doubled;
writeln(Borrows.x, " | ", Codes, " | ", double([1, 2]));

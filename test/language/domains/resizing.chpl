// Arrays follow assignments to their domain, and keep the elements whose indices stay.

var D = {1..4};
var Numbers: [D] int = D, Words: [D] string = ["a", "b", "c", "d"];
var Copy = Numbers, Over: [Numbers.domain] real = 0.5;
D = {3..6};
writeln(Numbers, " | ", Copy, " | ", Over, " | ", "-".join(Words), " ", Numbers.domain);
D = {1..0};
D = 0..1;
writeln(Numbers, " ", Words.size);

var Grid = {1..2, 1..3};
var Table: [Grid] int = [(i, j) in Grid] 10 * i + j;
Grid = {0..2, 2..4};
writeln(Table);

var Strided: domain(1, strides=strideKind.any) = {1..9 by 2};
var Odd: [Strided] int = Strided;
Strided = {0..9 by 3};
writeln(Odd);

record vector {
  var space = {0..<2};
  var items: [space] int;
  proc ref push(x: int) {
    space = {0..space.size};
    items[space.high] = x;
  }
}
var v: vector;
v.push(7);
var w = v;
w.push(8);
writeln(v.items, " | ", w.items);
v = w;
writeln(v);

// The array outlives the variable that it follows.
proc grown() {
  var Local = {1..1};
  var A: [Local] int = 5;
  Local = {1..3};
  return A;
}
writeln(grown());

proc shrink(ref dom) do dom = {1..1};
var Counted = {1..2};
record noisy {
  var id = 9;
  proc deinit() do write("drop", id, ";");
}
{
  var Noisy: [Counted] noisy;
  Noisy[2].id = 2;
  shrink(Counted);
  writeln();
}
writeln();

class Box { var value: int; }
var Boxes: [Counted] owned Box?;
Boxes[1] = new Box(4);
Counted = {0..1};
writeln(Boxes);

var Left = {1..2}, Right = {2..4};
var L: [Left] int = 1, R: [Right] int = 2;
Left <=> Right;
writeln(L, " | ", R);

// A slice names indices of its array, wherever a resize moves their elements.
var D = {1..3, 1..3};
var Grid: [D] int = [(i, j) in D] 10 * i + j;
ref corner = Grid[2..3, 2..3], column = Grid[.., 3], falling = Grid[2, 1..3 by -1];

D = {0..4, -1..5};
writeln(corner, " | ", column, " | ", for value in falling do value);
corner[3, 3] = 99;
writeln(Grid[3, 3], " ", column[3]);

// Also while it is an argument, and when the resize is two calls down.
proc grow() { D = {0..5, -2..6}; }
proc growAndFill(ref part) {
  grow();
  part = 7;
  writeln(corner);
}
growAndFill(Grid[2, 2..3]);

proc localSlices() {
  var E = {1..4};
  var Line: [E] int = 1..4;
  ref middle = Line[2..3].reindex(0..1);
  for low in -1..0 {
    E = {low..4};
    middle += 10;
  }
  writeln(Line);
  E = {3..4};
  writeln(middle[0]);
}

// Whoever resizes: a recursive call, an iterator, a procedure value or a `deinit`.
proc descend(depth: int) {
  if depth == 0 { D = {0..6, 0..7}; return; }
  ref part = Grid[1, 1..2];
  descend(depth - 1);
  writeln(part);
}
iter widths() { for width in 8..9 { D = {0..6, 0..width}; yield width; } }
descend(2);
for widths() do writeln(column);
const widen = proc() { D = {0..6, -3..9}; };
widen();
writeln(column);
record Widener { proc deinit() { D = {-1..6, -5..9}; } }
{ var widener: Widener; }
writeln(column);
for (i, width) in zip(1..2, widths()) do writeln(column);

localSlices();

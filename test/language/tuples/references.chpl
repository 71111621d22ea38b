// Which tuples refer to their components and which hold copies, and the odd corners of destructuring.

var A = [i in 1..6] i;
(A[1..3], A[4..6]) = (A[4..6], A[1..3]);
writeln(A);

record cell { var value: int; }
var c = new cell(1), n = 1;
proc byDefault(t) { c.value += 1; n += 1; return (t(0).value, t(1)); }
proc byCopy(in t) { c.value += 1; t(0).value *= 10; return t(0).value; }
proc returned() do return (A, c);
writeln(byDefault((c, n)), " ", byCopy((c, n)), " ", c);
var result = returned();
result(0)[1] = 0;
result(1).value = 0;
writeln(A[1], " ", c);

var (sole) = (5,);
proc unwrap((x)) do return x;
proc middle((_, (y, _))) do return y;
proc tail(t) {
  proc after(head, rest...) do return rest;
  return after((...t));
}
writeln(sole, unwrap(("a",)), middle((1, (2, 3))), tail((1, 2.0, "c")));

var seen: atomic int;
coforall x in (1, 2, 3) do seen.add(x);
coforall x in (10, 2.5, "abc") do seen.add((x: string).size);
for (_, (i, _)) in zip(1..2, {1..2, 1..1}) do seen.add(100 * i);
writeln(seen);
var Cells = (new cell(1), new cell(2)), Arrays: 2*[1..2] int;
for item in Cells do item.value *= 2;
Arrays(1)[2] = 7;
writeln(Cells, Arrays);

// A formal copies the scalars of a tuple variable too.
var mixed = (1, new cell(2)), position = (1, 2);
proc afterChange(t) { mixed = (3, new cell(4)); return t; }
proc leave(from: 2*int) { position = (9, 9); return from; }
writeln(afterChange(mixed), leave(position));

record grouped { var (a, b) = (1, 2); var (whole, fraction): (int, real); }
writeln(new grouped());

// Assigning a tuple assigns its components and copies none.
record loud { proc init() { } proc init=(other: loud) { write("copied "); } }
operator =(ref target: loud, source: loud) { write("assigned "); }
var source = (new loud(), 1), target = (new loud(), 2);
target = source;
writeln(target(1));

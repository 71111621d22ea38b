// What is evaluated, how often, and in which order.
proc seen(value) {
  write(value, " ");
  return value;
}

writeln("= ", seen(1) + seen(2) * seen(3));
writeln("= ", (seen(1), seen("b"), [seen(3), seen(4)]));
writeln("= ", seen(false) && seen(true), " ", seen(true) || seen(false), " ", seen(true) && seen(false));
writeln("= ", if seen(false) then seen(1) else seen(2));

var no = false, yes = true;
no &&= seen(true);
yes ||= seen(false);
yes &&= seen(false);
writeln("= ", no, " ", yes);

var A: [0..3] int;
A[seen(1)] += 5;
A[seen(1)] <=> A[seen(2)];
writeln("= ", A);

select seen(2) {
  when seen(1) do writeln("first");
  when seen(2), seen(3) do writeln("second");
  when seen(4) do writeln("third");
}

// A loop's bounds are read once, and a scalar argument is a copy.
var limit = 3;
for i in 1..limit {
  limit = 1;
  write(i, " ");
}
proc changesGlobal(value: int, span: range) {
  limit = 100;
  writeln(value, " ", span);
}
changesGlobal(limit, 1..limit);

// The right side is complete before the left changes.
var a = "a" * 2, b = "b" * 2;
(a, b) = (b, a + b);
var pair = (1, 2);
pair = (pair(1), pair(0));
record Point { var x, y: int; }
var p = new Point(1, 2);
p = new Point(p.y, p.x);
a = a;
writeln(a, " ", b, " ", pair, " ", p);

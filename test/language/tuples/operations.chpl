// Building, indexing, taking apart and computing with tuples.

var mixed = (1, 2.5, "three"), same: 3*int, single = (7,), nested: (int, 2*real);
writeln(mixed, same, single, nested);
writeln(mixed.type: string, " ", same.type: string, " ", mixed.size, " ", same.indices, " ", (3*int).size);
for i in same.indices do same[i] = i * i;
for x in same do x += 1;
for param i in 0..<mixed.size do write(mixed(i), ";");
for x in mixed do write(x, ";");
writeln(same);
for (x, i) in zip(same, 10..) do write(x + i, ";");
forall x in same do x *= 2;
writeln(same, " ", + reduce same, " ", max reduce (2.5, 1.0));

var (a, _, (b, c)) = (1, 2, (3, "four"));
const (p, q): (real, int) = (1, 2);
(a, b) = (b, a);
(_, c) = (0, "five");
writeln((a, b, c, p, q));
proc distance((x1, y1): 2*int, (x2, y2)) do return abs(x1 - x2) + abs(y1 - y2);
proc sum(x, y, z) do return x + y + z;
proc count(args...) do return args.size;
writeln(distance((0, 0), (3, -4)), " ", sum((...same)), " ", count((...mixed), 0), " ", ((...single), (...same)));

writeln((1, 2) + (10, 20), (1, 2) * (0.5, 2), -(1, 2), (7, 9) % (4, 4), (2, 3) ** (2, 2), (1, "a") + (1, "b"));
writeln((1, 2) * 3, 10 - (1, 2), (6, 3) & (3, 3), (1, 2) << (1, 2), ~(0, 1), !(true, false));
same += (1, 1, 1);
same *= 2;
writeln(same);
writeln(((1, 2) < (1, 3), (2, 0) <= (1, 9), (1, "b") > (1, "a"), (1, 2) == (1.0, 2), (1, 2) != (1, 2)));
writeln(min((1, 5), (1, 2)), max(2*int(8)), (1.5, 2.5): (int, string), (1, 2): complex, " ", (1, 2): string);
writeln((isTuple(same), isHomogeneousTuple(mixed), isHomogeneousTupleType(3*int), isTupleValue(1)));

var widened: 2*real = (1, 2), other = (0.0, 0.0);
widened <=> other;
writeln(widened, other, (1, 2).hash() == (1, 2).hash());

// A tuple expression refers to arrays; a tuple variable holds copies.
var A = [1, 2];
proc peek(pair) { A[0] = 9; return pair(0)[0]; }
var copy = (A, 0);
writeln(peek((A, 0)), " ", copy(0)[0]);
proc bump(ref t: 2*int) { t(0) += 1; }
var counter = (0, 0);
bump(counter);
ref (first, second) = counter;
second = 5;
writeln(counter);

// A user's `*` on tuples leaves the `*` of a tuple type alone.
{
  operator *(a: 2*real, b: 2*real) do return a(0) * b(0) + a(1) * b(1);
  writeln((1.0, 2.0) * (3.0, 4.0));
}

var outside = 3;
writeln(same[outside]);

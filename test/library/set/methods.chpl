use Set, Sort;

proc show(s) do writeln("<", sorted(s), ">");

var a: set(int);
writeln(a, " ", a.isEmpty());
a.add(1);
a.add(1);
writeln(a, " ", a.size);
for i in 2..4 do a.add(i);
const b = new set(int, 3..6), small = new set(int, [3, 4, 3]);
show(a | b);
show(a + b);
show(a & b);
show(a - b);
show(a ^ b);
writeln(small < a, " ", a < a, " ", a <= a, " ", a > small, " ", a >= b, " ", (a & b) == small, " ", a != b);
writeln(a.isIntersecting(b), " ", (a - b).isDisjoint(b), " ", a.contains(4), " ", a.contains(5));

var c = a;
c ^= b;
show(c);
c |= small;
c -= new set(int, 1..2);
show(c);
c &= a;
show(c);
c ^= c;
show(c);
c = b;
writeln(c.remove(3), " ", c.remove(3), " ", sorted(c.toArray()), " ", b.size);
c.clear();
writeln(c.size);

var letters = new set(string, "mississippi");
show(letters);
var sets: set(set(int));
sets.add(small);
sets.add(a & b);
writeln(sets.size);

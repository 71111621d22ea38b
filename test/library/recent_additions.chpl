// What Chapel added to its standard modules between 2.2 and 2.9.

use CTypes, Heap, IO, List, Math, Time;

writeln(1, 2.5, "x", (1, 2), sep=", ");
write(1, 2, sep="");
stdout.writeln([1, 2], 3, sep=" | ");
stdout.writeln("a", "b");

writeln((lcm(4, 6), lcm(-3, 5), lcm(0, 7), lcm(10: uint(8), 4: uint(8))));

const pause = new timeDelta(seconds=2, microseconds=500);
writeln((pause.totalMilliseconds(), pause.totalMicroseconds(), new timeDelta(1.25).microseconds));

var pending: heap(int), least: heap(int, false, reverseComparator(defaultComparator));
pending.push([3, 9, 4]);
least.push([3, 9, 4]);
writeln(pending.top(), " ", least.top());
pending.clear();
writeln(pending.size);

record above {
  var limit: int;
  proc this(x: int) do return x > limit;
}
const numbers = new list([3, 8, 5, 10]);
proc isEven(x: int) do return x % 2 == 0;
writeln((numbers.find(isEven), numbers.find(isEven, 2), numbers.find(5), numbers.find(new above(8))));
writeln((numbers.contains(proc(x: int) { return x < 0; }), numbers.contains(new above(9)), numbers.contains(8)));

var letters: atomic int;
forall line in openStringReader("ab\ncde\n").lines(stripNewline=true, targetLocales=Locales) do letters.add(line.size);
var D = {1..4};
writeln(letters.read(), " ", c_addrOf(D).deref());

writeln(((1.0).transmute(uint) >> 52, (0x40200000: uint(32)).transmute(real(32)), boundsChecking, castChecking));
writeln(here.numColocales);

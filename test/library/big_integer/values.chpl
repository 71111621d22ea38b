// A bigint as a value: made from text, copied, stored in collections, reduced, written and read.

use BigInteger, IO, List, Map, Set, Sort;

config const start = 5: bigint;
writeln(start + 1);

for text in ["0x1F", "-0b101", "017", " 1 000", "0", "12a", "", "-", "+1", "1_0", "09"] {
  try {
    write(text: bigint, " ");
  } catch e: BadFormatError {
    write("bad ");
  }
}
writeln(new bigint("Zz", 36), " ", new bigint("Zz", 62), " ", (255: bigint).getStr(-16), " ", true: bigint);

var a: bigint = 3, b = a, c: bigint;
b **= 50;
a <=> b;
c = max(uint);
c += 1: int(8);
writeln((a, b, c), " ", min(a, c), " ", a: real, " ", (a: string).size);
writeln(abs(-3), " ", sqrt(16.0), " ", mod(-7, 3));
BigInteger.sqrt(c, c);
writeln(c);

var powers = [i in 1..40] (i: bigint) ** i;
writeln(+ reduce powers);
writeln(* reduce [i in 1..30] i: bigint);
writeln(| reduce powers[1..5], " ", & reduce powers[2..4 by 2], " ", ^ reduce powers[1..5]);
writeln(+ scan powers[1..5]);
var total: bigint;
forall p in powers with (+ reduce total) do total += p % 1000000007;
writeln(total);
powers = powers * 2 - powers + 1;
writeln(powers[18..20]);

var D = {1..2};
var grown: [D] bigint = 7;
D = {1..4};
grown[4] = -a;
sort(grown);
writeln(grown);

var items: list(bigint), seen: set(bigint), names: map(bigint, string);
for i in -3..3 do items.pushBack((i: bigint << 70) ** 2);
for item in items do seen.add(item);
names[a] = "3**50";
writeln(items.size, " ", seen.size, " ", names[(9: bigint) ** 25], " ", (a - a).hash() == (new bigint()).hash());

record fraction { var top, bottom: bigint; }
const half = new fraction(1: bigint, 2: bigint);
var copy = half;
copy.top += a;
writeln(half, " ", copy == half);

const f = openMemFile();
f.writer(locking=false).writeln(a, " ", -c, " 12");
const reader = f.reader(locking=false);
reader.read(b, c);
writef("%? %? %?\n", b, c, reader.read(bigint));

on if here.gpus.size > 0 then here.gpus[0] else here {
  var onDevice: [1..4] bigint;
  forall i in 1..4 do onDevice[i] = a * i;
  onDevice[2] += 1;
  writeln(+ reduce onDevice);
}

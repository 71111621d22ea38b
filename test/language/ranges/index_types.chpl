// Ranges of narrow and unsigned integers, bools and enums, and iteration at the ends of a type.

enum note { c, d, e, f, g }
use note;
proc members(r) { var text: string; for i in r do text += " " + i: string; return text.strip(); }

writeln(d..f, " ", c..g by 2, " ", (d..f).size, " ", (c..<e));
writeln(members(c..g by -2), " | ", members(e..), " | ", members(..d), " | ", members(..e by -1));
writeln(members(d.. by 2), " | ", members(c..#2), " | ", (c..g)[e..], " ", (d..).last);
writeln(((d..f).contains(e), (d..f).contains(g), (d..f).indexOrder(f), (d..f).orderToIndex(1)));
writeln((d..e).translate(1), " ", (d..e).expand(1), " ", (d..f): range(note, strides=strideKind.any));
writeln(false..true, " ", members(false..), " | ", members(false..true by -1), " ", (true..false).size);

const bytesRange = 250: uint(8)..255: uint(8), small = -128: int(8)..127: int(8);
writeln(members(bytesRange), " | ", members(bytesRange by -2), " | ", small.size);
writeln(bytesRange.idxType: string, " ", (small by 100).stride.type: string, " ", members(small by 100));
writeln(members(max(int) - 2..max(int)), " | ", members(min(int)..#2));

const huge = max(uint) - 4..max(uint);
writeln(huge.size, " ", members(huge by -3), " ", huge.contains(max(uint)), " ", huge.contains(-1));
writeln((0: uint..max(uint) - 1).sizeAs(uint));
var zero: uint = 0, n32: int(32) = 3, u32: uint(32) = 3;
writeln((0..<zero).size, " ", (zero..#zero).size, " ", (0..#zero).size);
writeln((1..n32).idxType: string, " ", (0..<u32).idxType: string, " ", (n32..#2).idxType: string);
writeln((0..#n32).idxType: string, " ", members(0..#u32), " ", ((1..n32) + 1).idxType: string);

for (i, j, k) in zip(1..3, 10.. by 10, ..0 by -1) do write(i + j + k, ";");
writeln();
for param i in 1..7 by 3 do write(i);
for param i in 0..#2 do write(i);
for i in (1..3).these() do write(i);
writeln();
proc twice(i: int) do return 2 * i;
writeln(twice(1..3), " | ", (1..3) * 2, " | ", + reduce (1..100 by 3));

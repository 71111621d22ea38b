// Output stays in order with C's, and tasks that write at once keep their statements whole.
use CTypes, IO;

extern proc puts(text: c_ptrConst(c_char)): c_int;

for power in [1, 10_000, 100_000_000] {
  write(power - 1, " ", power, " ", -power, " ", (power + 1): string, " ");
  puts("from C");
}
writeln(min(int), " ", max(uint), " ", min(int): string, " ", max(uint): string);
writef("%.3dr %.3dr %.0dr %.2dr\n", 0.0004, 12.3456, 2.5, 1e15);

const scratch = openMemFile();
{
  const writer = scratch.writer(locking=true);
  coforall task in 1..4 do
    for i in 1..5000 do writer.writeln(task, " ", i * 20_011, " ", "x" * (i % 40), "|");
}
var counts: [1..4] int;
for line in scratch.reader(locking=false).lines() {
  const task = line[0]: int;
  counts[task] += 1;
  assert(line == task: string + " " + (counts[task] * 20_011): string + " " + "x" * (counts[task] % 40) + "|\n");
}
writeln(counts);

coforall 1..3 do writeln("one ", 2, " three");
stdout.write(1, 2, sep="-");
stdout.writeln(" 3", (4, 5), sep="+");
puts("last");

// A statement within another's `serialize` stays in its place.
record chatty: writeSerializable {
  proc serialize(writer, ref serializer) throws {
    writer.write("<");
    write(1: int(8), -2: int(8), 3: uint(8), " ", 0.5: real(32), " ", true, false, "");
    writer.write(">");
  }
}
writeln("a", new chatty(), "b");

use IO, List, Map, Set;

const f = openMemFile();
{
  const writer = f.writer();
  writer.writeln("[1, 2, 3] [] {7: [1.5], 8: []} {4, 4, 5}");
}
const reader = f.reader();
var full = reader.read(list(int)), emptied = new list(1..2);
reader.read(emptied);
const m = reader.read(map(int, list(real))), s = reader.read(set(int));
writeln(full, emptied, m[7], m[8], " ", m.size, " ", s == new set(int, 4..5));
writef("%? %?\n", full, m[7]);

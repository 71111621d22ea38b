// Numbers, arrays and bits as bytes. The expected bytes are those of Python's struct.pack.

use IO, CTypes;

proc dump(f: file) {
  for value in f.reader().readAll() do writef("%02xu", value);
  writeln();
}

{
  const f = openMemFile(), writer = f.writer();
  writer.writeBinary(1: int(16));
  writer.writeBinary(1: uint(32), endianness.big);
  writer.writeBinary(1.5, endianness.big);
  writer.writeBinary((1.0 + 2.0i): complex(64), endianness.big);
  writer.writeBinary("hé");
  writer.writeBinary(b"xyz", 1);
  writer.close();
  dump(f);
  const reader = f.reader();
  var small: int(16), word: uint(32), x: real, z: complex(64), text: string, raw: bytes;
  reader.readBinary(small);
  reader.readBinary(word, endianness.big);
  reader.readBinary(x, endian=endianness.big);
  reader.readBinary(z, endianness.big);
  reader.readBinary(text, 2);
  try { f.reader(region=25..).readBinary(word); } catch e: UnexpectedEofError { write("cut short "); }
  reader.readBinary(raw, 9);
  writeln((small, word, x, z, text, raw, reader.readBinary(x)));
}

{
  const f = openMemFile(), writer = f.writer();
  const grid = [(i, j) in {1..300, 1..100}] (100 * i + j): int(32);
  writer.writeBinary(grid, endianness.big);
  writer.writeBinary(grid[1..2, 1..3 by 2]);
  var pair = (7: uint(8), 8: uint(8));
  writer.writeBinary(c_ptrTo(pair(0)), 2);
  writer.close();
  const reader = f.reader();
  var copy: [grid.domain] int(32), corner: [1..4] int(32), rest: [1..3] uint(8);
  writeln(reader.readBinary(copy, endianness.big), " ", && reduce (copy == grid));
  writeln(reader.readBinary(corner), " ", corner);
  writeln(reader.readBinary(c_ptrTo(pair(1)), 1), pair, reader.readAll(rest), " ", rest);
  try { f.reader().readAll(rest); } catch e: InsufficientCapacityError { writeln("no room"); }
}

{
  const f = openMemFile(), writer = f.writer();
  writer.writeBits(0b101, 3);
  writer.writeBits(0x1ff, 9);
  writer.writeByte(0x42);
  writer.writeBits(1, 1);
  writer.close();
  dump(f);
  const reader = f.reader();
  var bits: uint(16);
  writeln((reader.readBits(int, 3), reader.readBits(bits, 9), bits, reader.readByte(), reader.readBits(bits, 9)));
}

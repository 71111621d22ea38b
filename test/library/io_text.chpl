// Reading and writing text through files, readers and writers.

use IO;

enum color { red, green }

{
  const reader = openStringReader(" 12 -3.5e1 word true green 2i 1.0 - 2.0i rest of line\n7 8\nlast");
  var (n, x, word) = (0, 0.0, "");
  writeln(reader.read(n, x, word), (n, x, word));
  writeln(reader.read(bool), reader.read(color, imag, complex));
  writeln(reader.readln(), reader.readln(int(8)), reader.readln(word), word);
  writeln(reader.read(n), n);
  reader.assertEOF();
  try { reader.read(int); } catch e: EofError { writeln("at the end"); }
}

{
  const reader = openStringReader("one\ntwo\n\nthree\nfour");
  var (line, raw) = ("", b"");
  var buffer: [1..8] uint(8);
  write(reader.readLine());
  writeln(reader.readLine(line, stripNewline=true), line, reader.readLine(raw), raw.size);
  try { reader.readLine(maxSize=3); } catch e: BadFormatError { writeln("too long"); }
  writeln(reader.readLine(buffer, stripNewline=true), " ", buffer);
  for rest in reader.lines() do writeln(rest);
  writeln(reader.readLine(line), line.size);
  var total: int;
  forall number in openStringReader("1\n2\n3\n").lines(stripNewline=true) with (+ reduce total) do total += number: int;
  writeln(total);
}

{
  const reader = openStringReader("key: é€x; a,b,c  \n[end] tail");
  var part: string;
  writeln(reader.readTo(":"), reader.matchLiteral(";"), reader.matchLiteral(": "), reader.offset());
  writeln(reader.readCodepoint(), reader.readString(1), reader.readBytes(1), reader.readByte());
  writeln(reader.readThrough(","), reader.readThrough(",", part, stripSeparator=true), part);
  const marked = reader.mark();
  reader.advanceThrough("]");
  reader.revert();
  writeln(reader.offset() == marked, reader.matchNewline(), reader.readTo(" ", part), part);
  reader.readNewline();
  reader.readLiteral("[");
  reader.mark();
  reader.advanceTo(" ");
  reader.advance(1);
  reader.commit();
  writeln(reader.readAll(string));
  reader.close();
  writeln(reader.isClosed());
}

{
  const reader = openStringReader("move 3 from x=1.5,ff\n'a b' abcdef 42%\nnot a number");
  var (count, hex, x, quoted, head, tail) = (0, 0, 0.0, "", "", "");
  writeln(reader.readf("move %i from x=%r,%xi\n", count, x, hex), (count, x, hex));
  var width = 2;
  writeln(reader.readf("%'S %.*s%s %i%%\n", quoted, width, head, tail, count), (quoted, head, tail, count));
  writeln(reader.readf("%i", count), reader.readf("not "), reader.readf("%c", head), head);
  try { reader.read(int); } catch e { writeln(e); }
}

{
  const scratch = openTempFile(), writer = scratch.writer(locking=true);
  writer.write("abc", 1);
  writer.writeLiteral("-");
  writer.writeString("éxy", 2);
  writer.writeBytes(b"zz", 1);
  writer.writeCodepoint(0x20ac);
  writer.writeByte(33);
  writer.mark();
  writer.write("dropped");
  writer.revert();
  writer.mark();
  writer.writeNewline();
  writer.commit();
  writer.flush();
  writeln(writer.offset(), " ", scratch.size, " ", scratch.isOpen());
  write(writer.getFile().reader().getFile().reader().readAll());
  scratch.writer(region=1..2).write("BC");
  const reader = scratch.reader(region=1..3);
  write(reader.readAll());
  reader.seek(0..#2);
  writeln(reader.readAll());
  writer.close();
  scratch.fsync();
  scratch.close();
  try { writer.write(1); } catch e { writeln(e.message()); }
}

try { open("no such file", ioMode.r); } catch e { writeln(e); }
try {
  const full = openWriter("/dev/full");
  full.writeln("lost");
  full.close();
} catch e: SystemError {
  writeln(e.message());
}
(new file(1)).writer().writeln("through a descriptor");
stderr.writeln("to standard error");

// Text with a byte-order mark, CRLF or no final newline reads as plain text does. Bytes are never changed.

use IO;

for text in (b"1 a\n2 b\n", b"\xef\xbb\xbf1 a\n2 b\n", b"1 a\r\n2 b\r\n", b"1 a\n2 b", b"\xef\xbb\xbf1 a\r\n2 b") {
  var (n, word) = (0, "");
  for line in openBytesReader(text).lines(stripNewline=true) do write("[", line, "]");
  const formatted = openBytesReader(text), plain = openBytesReader(text);
  while formatted.readf("%i %s\n", n, word) do write((n, word));
  while plain.readln(n, word) do write((n, word));
  writeln(" ", openBytesReader(text).readAll(bytes) == text);
}

writeln(openBytesReader(b"a\r\n").readLine(bytes, stripNewline=true).size, openBytesReader(b"a\r\n").readLine().size);
writeln(openStringReader("").readf("\n"));

for text in (b"\xff\xfe1\x00", b"caf\xe9\n") {
  try {
    openBytesReader(text).readLine();
  } catch e: SystemError {
    writeln(e.details);
  }
}

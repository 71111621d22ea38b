// Code points, byte indices, `bytes`, and the ways between them and C.

use CTypes;

const s = "añb€😀";
writeln((s.size, s.numBytes, s.numCodepoints, s.byteIndices));
writeln((s[1], s[3..], s.codepoint(3), "é".toCodepoint(), codepointToString(0x20ac)));
writeln(s.codepoints());
const at = s.find("€");
writeln((at, s[at], at + 3, at: int, at == 4, at > 0, s.find("x") == -1));
writeln(s[at..], " ", s[..<at], " ", s[(at + 3)..], " ", s.find("😀", at..));
writeln(s.toUpper(), " ", "ÉÀ".toLower(), " ", "éa".isAlpha(), " ", "ééxé".strip("é"));
var grown = "x";
grown.appendCodepointValues(0xe9, 33);
writeln(grown, " ", grown.size);

const b = b"ab\xffcd ef";
writeln((b.size, b.numBytes, b[2], b.byte(0), b.item(1), b[3..4], b.indices));
writeln((b.find(b"cd"), b.rfind(b"z"), b.count(b"c"), b.startsWith(b"ab"), b.endsWith(b"x", b"f")));
writeln(b"|".join(b.replace(b"\xff", b" ").split()), " ", b"-".join(b"a,b".split(b",")));
writeln(b"k=v".partition(b"="), b" x ".strip(), b"ab" * 2, b"a" + b"b", b"-".join(b"1", b"2"));
writeln((b"aB".toUpper(), b"aB".toLower(), b"aB".toTitle(), b"A".isUpper(), b"a".isLower(), b"Ab".isTitle()));
writeln((b"a".isAlpha(), b"\xe9".isAlpha(), b"1".isDigit(), b"a1".isAlnum(), b" ".isSpace(), b"\x01".isPrintable()));
writeln((b"a" < b"\xff", b"a" == "a", b"a" != b"a", b"".isEmpty(), b"A".toByte(), b.contains(b"ef")));
writeln(+ reduce for value in b"\x01\x02" do value: int, " ", b"hi".bytes(), " ", b"hi".items());
var raw: bytes = "é";
raw.appendByteValues(33, 63);
raw += b"%i".format(4);
writeln(raw, " ", raw.size, " ", b"  a\n  b".dedent(ignoreFirst=false).size);

writeln(b.decode(decodePolicy.drop), " ", b.decode(decodePolicy.replace), " ", s.encode().size);
writeln(b.decode(decodePolicy.escape).encode(encodePolicy.unescape) == b, " ", (s: bytes).decode() == s);
try {
  b.decode();
} catch e: DecodeError {
  writeln(e.message());
}

extern proc strlen(text: c_ptrConst(c_char)): c_size_t;
extern proc strdup(text: c_ptrConst(c_char)): c_ptr(c_char);
writeln(strlen(s.c_str()), " ", strlen("".c_str()), " ", strlen(s[1..2].c_str()), " ", strlen(b.c_str()));
writeln(string.createCopyingBuffer(s.c_str()), string.createCopyingBuffer(s.c_str(), 3));
writeln(string.createBorrowingBuffer(s.c_str()).size, string.createBorrowingBuffer(s));
writeln(string.createAdoptingBuffer(strdup("adopted")), bytes.createAdoptingBuffer(strdup("!")));
writeln(bytes.createCopyingBuffer(s.c_str(), 1), bytes.createBorrowingBuffer(raw.c_str()).size);
writeln(b"a\xff".toHexadecimal(), " ", b"\x0a".toHexadecimal(uppercase=true, resultType=string));
for i in s.find("b")..at do write(s[i]);
writeln();

// Arbitrary bytes, with the methods of a string. TextOperations does the work.

private extern proc steeple_text_decode(buffer: c_ptr(uint(8)), size: int, policy: int, into: c_ptr(void)): bool;

record bytes {
  var _bytes: c_ptr(uint(8));
  var _size, _length: int;
  var _isOwned: bool;

  proc init() {}

  proc init=(other: Self) {
    init this;
    _textAssign(this, other);
  }

  proc init=(other: string) {
    init this;
    _textAssign(this, other);
  }

  proc deinit() do _textRelease(this);
}

// Within methods, `bytes` is the iterator.
private type Self = bytes;

proc bytes.size: int do return _length;
proc bytes.numBytes: int do return _size;
proc bytes.indices do return 0..<_length;
proc bytes.isEmpty(): bool do return _size == 0;
proc bytes.byte(i: int): uint(8) do return _textByte(this, i);
proc bytes.toByte(): uint(8) do return _textOnlyByte(this);
proc bytes.item(i: int): Self do return _textItemAt(this, _textItemOffset(this, i));
proc bytes.this(r: range(?)): Self do return _textSlice(this, r);
proc bytes.c_str(): c_ptrConst(int(8)) do return _textPointer(this);
proc bytes.hash(): uint do return _textHash(this);
proc bytes.localize(): Self do return this;

proc param bytes.size param do return __primitive("param string", "size", this);
proc param bytes.numBytes param do return __primitive("param string", "numBytes", this);
proc param bytes.byte(param i: int) param do return __primitive("param string", "byte", this, i);
proc param bytes.item(param i: int) param do return __primitive("param string", "item", this, i);

proc param bytes.toByte() param {
  if this.numBytes != 1 then __primitive("error", "toByte() needs exactly one byte");
  return this.byte(0);
}

iter bytes.items(): Self {
  for item in _textItems(this) do yield item;
}

iter bytes.bytes(): uint(8) {
  for at in 0..<_size do yield _bytes[at];
}

proc bytes.find(pattern: Self, indices: range(?) = 0..): int do
  return _textFind(this, pattern, indices, last=false);

proc bytes.rfind(pattern: Self, indices: range(?) = 0..): int do
  return _textFind(this, pattern, indices, last=true);

proc bytes.count(pattern: Self, indices: range(?) = 0..): int do return _textCount(this, pattern, indices);
proc bytes.contains(pattern: Self): bool do return _textFind(this, pattern, 0.., last=false) >= 0;
proc bytes.startsWith(patterns: Self...): bool do return _textHasAnyAffix(this, patterns, atEnd=false);
proc bytes.endsWith(patterns: Self...): bool do return _textHasAnyAffix(this, patterns, atEnd=true);

proc bytes.replace(pattern: Self, replacement: Self, count: int = -1): Self do
  return _textReplace(this, pattern, replacement, count);

iter bytes.split(sep: Self, maxsplit: int = -1, ignoreEmpty: bool = false): Self {
  for piece in _textSplit(this, sep, maxsplit, ignoreEmpty) do yield piece;
}

iter bytes.split(maxsplit: int = -1): Self {
  for word in _textWords(this, maxsplit) do yield word;
}

proc bytes.join(const x: Self...): Self do return _textJoin(this, x);
proc bytes.join(const x): Self where !_isPlainValue(x) do return _textJoin(this, x);
proc bytes.partition(sep: Self): 3*Self do return _textPartition(this, sep);
proc bytes.dedent(columns = 0, ignoreFirst = true): Self do return _textDedent(this, columns, ignoreFirst);

proc bytes.strip(chars: Self = b" \t\r\n", leading = true, trailing = true): Self do
  return _textStrip(this, chars, leading, trailing);

proc bytes.format(const args...): Self throws do return _formatted(this, (...args));
proc bytes.format(): Self throws do return _formatted(this);

proc bytes.toLower(): Self do return _textToCase(this, _letterCase.lower);
proc bytes.toUpper(): Self do return _textToCase(this, _letterCase.upper);
proc bytes.toTitle(): Self do return _textToCase(this, _letterCase.title);
proc bytes.isLower(): bool do return _textHasCase(this, _letterCase.lower);
proc bytes.isUpper(): bool do return _textHasCase(this, _letterCase.upper);
proc bytes.isTitle(): bool do return _textHasCase(this, _letterCase.title);
proc bytes.isSpace(): bool do return _textIsAll(this, _characterClass.space);
proc bytes.isAlpha(): bool do return _textIsAll(this, _characterClass.letter);
proc bytes.isDigit(): bool do return _textIsAll(this, _characterClass.digit);
proc bytes.isAlnum(): bool do return _textIsAll(this, _characterClass.letterOrDigit);
proc bytes.isPrintable(): bool do return _textIsAll(this, _characterClass.printable);

operator =(ref lhs: bytes, rhs: bytes) do _textAssign(lhs, rhs);
operator +=(ref lhs: bytes, rhs: bytes) do _textAppend(lhs, rhs);
operator +(a: bytes, b: bytes): bytes do return _textConcatenate(a, b);
operator *(text: bytes, times: integral): bytes do return _textRepeat(text, times: int);
operator *(times: integral, text: bytes): bytes do return _textRepeat(text, times: int);
operator ==(a: bytes, b: bytes): bool do return _textEquals(a, b);
operator !=(a: bytes, b: bytes): bool do return !_textEquals(a, b);
operator <(a: bytes, b: bytes): bool do return _textCompare(a, b) < 0;
operator <=(a: bytes, b: bytes): bool do return _textCompare(a, b) <= 0;
operator >(a: bytes, b: bytes): bool do return _textCompare(a, b) > 0;
operator >=(a: bytes, b: bytes): bool do return _textCompare(a, b) >= 0;
operator =(ref lhs: bytes, rhs: string) do _textAssign(lhs, rhs);
operator ==(a: bytes, b: string): bool do return _textEquals(a, b);
operator ==(a: string, b: bytes): bool do return _textEquals(a, b);
operator !=(a: bytes, b: string): bool do return !_textEquals(a, b);
operator !=(a: string, b: bytes): bool do return !_textEquals(a, b);

// Single bytes

proc bytes.this(i: int): uint(8) do return _textByte(this, i);
proc param bytes.this(param i: int) param do return this.byte(i);

iter bytes.these(): uint(8) {
  for value in this.bytes() do yield value;
}

proc ref bytes.appendByteValues(values: uint(8)...) {
  for value in values do _textAppendBuffer(this, __primitive("address", value), 1, 1);
}

// Other representations

enum decodePolicy { strict, replace, drop, escape }

class DecodeError: Error {
  override proc message(): string do return "Invalid UTF-8 character encountered.";
}

proc _decoded(buffer: c_ptr(uint(8)), size: int, policy: decodePolicy): string throws {
  var text: string;
  if !steeple_text_decode(buffer, size, __primitive("ordinal", policy), __primitive("address", text)) then
    throw new DecodeError();
  return text;
}

proc bytes.decode(policy = decodePolicy.strict): string throws do return _decoded(_bytes, _size, policy);

proc bytes.toHexadecimal(uppercase: bool = false, type resultType = Self): resultType {
  const digits = if uppercase then "0123456789ABCDEF" else "0123456789abcdef";
  var text: string;
  for value in this do text += digits[value >> 4] + digits[value & 0xf];
  return text;
}

proc type bytes.createCopyingBuffer(x, length: int = _cStringSize(x), size: int = length + 1): Self {
  var copy: Self;
  _textAppendBuffer(copy, x: c_ptr(uint(8)), length, length);
  return copy;
}

proc type bytes.createAdoptingBuffer(x, length: int = _cStringSize(x), size: int = length + 1): Self {
  defer _freeCString(x);
  return Self.createCopyingBuffer(x, length);
}

proc type bytes.createBorrowingBuffer(x: Self): Self do return _textBorrow(Self, x._bytes, x._size);

proc type bytes.createBorrowingBuffer(x, length: int = _cStringSize(x), size: int = length + 1): Self
    where x.type != Self do
  return _textBorrow(Self, x, length);

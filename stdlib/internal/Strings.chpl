// UTF-8 text, indexed by code point or by `byteIndex`. TextOperations does the work.

private extern proc steeple_text_codepoint(buffer: c_ptr(uint(8)), size: int): int(32);
private extern proc steeple_text_from_codepoint(code: int(32), into: c_ptr(void)): bool;
private extern proc steeple_text_unescape(buffer: c_ptr(uint(8)), size: int, into: c_ptr(void));

record string {
  var _bytes: c_ptr(uint(8));
  var _size, _length: int;
  var _isOwned: bool;

  proc init() {}

  proc init=(other: string) {
    init this;
    _textAssign(this, other);
  }

  proc deinit() do _textRelease(this);
}

proc string.size: int do return _length;
proc string.numBytes: int do return _size;
proc string.indices do return 0..<_length;
proc string.isEmpty(): bool do return _size == 0;
proc string.byte(i: int): uint(8) do return _textByte(this, i);
proc string.toByte(): uint(8) do return _textOnlyByte(this);
proc string.item(i: int): string do return _textItemAt(this, _textItemOffset(this, i));
proc string.this(r: range(?)): string do return _textSlice(this, r);
proc string.item(i: byteIndex): string do return this[i];
proc string.c_str(): c_ptrConst(int(8)) do return _textPointer(this);
proc string.hash(): uint do return _textHash(this);
proc string.localize(): string do return this;

proc param string.size param do return __primitive("param string", "size", this);
proc param string.isEmpty() param do return this.numBytes == 0;
proc param string.numBytes param do return __primitive("param string", "numBytes", this);
proc param string.byte(param i: int) param do return __primitive("param string", "byte", this, i);

proc param string.item(param i: int) param do return __primitive("param string", "item", this, i);

proc param string.toByte() param {
  if this.numBytes != 1 then __primitive("error", "toByte() needs exactly one byte");
  return this.byte(0);
}

iter string.items(): string {
  for item in _textItems(this) do yield item;
}

iter string.bytes(): uint(8) {
  for at in 0..<_size do yield _bytes[at];
}

proc string.find(pattern: string, indices: range(?) = 0..): byteIndex do
  return new byteIndex(_textFind(this, pattern, indices, last=false));

proc string.rfind(pattern: string, indices: range(?) = 0..): byteIndex do
  return new byteIndex(_textFind(this, pattern, indices, last=true));

proc string.count(pattern: string, indices: range(?) = 0..): int do return _textCount(this, pattern, indices);
proc string.contains(pattern: string): bool do return _textFind(this, pattern, 0.., last=false) >= 0;
proc string.startsWith(patterns: string...): bool do return _textHasAnyAffix(this, patterns, atEnd=false);
proc string.endsWith(patterns: string...): bool do return _textHasAnyAffix(this, patterns, atEnd=true);

proc string.replace(pattern: string, replacement: string, count: int = -1): string do
  return _textReplace(this, pattern, replacement, count);

iter string.split(sep: string, maxsplit: int = -1, ignoreEmpty: bool = false): string {
  for piece in _textSplit(this, sep, maxsplit, ignoreEmpty) do yield piece;
}

iter string.split(maxsplit: int = -1): string {
  for word in _textWords(this, maxsplit) do yield word;
}

proc string.join(const x: string...): string do return _textJoin(this, x);
proc string.join(const x): string where !_isPlainValue(x) do return _textJoin(this, x);
proc string.partition(sep: string): 3*string do return _textPartition(this, sep);
proc string.dedent(columns = 0, ignoreFirst = true): string do return _textDedent(this, columns, ignoreFirst);

proc string.strip(chars: string = " \t\r\n", leading = true, trailing = true): string do
  return _textStrip(this, chars, leading, trailing);

proc string.format(const args...): string throws do return _formatted(this, (...args));
proc string.format(): string throws do return _formatted(this);

proc string.toLower(): string do return _textToCase(this, _letterCase.lower);
proc string.toUpper(): string do return _textToCase(this, _letterCase.upper);
proc string.toTitle(): string do return _textToCase(this, _letterCase.title);
proc string.isLower(): bool do return _textHasCase(this, _letterCase.lower);
proc string.isUpper(): bool do return _textHasCase(this, _letterCase.upper);
proc string.isTitle(): bool do return _textHasCase(this, _letterCase.title);
proc string.isSpace(): bool do return _textIsAll(this, _characterClass.space);
proc string.isAlpha(): bool do return _textIsAll(this, _characterClass.letter);
proc string.isDigit(): bool do return _textIsAll(this, _characterClass.digit);
proc string.isAlnum(): bool do return _textIsAll(this, _characterClass.letterOrDigit);
proc string.isPrintable(): bool do return _textIsAll(this, _characterClass.printable);

operator =(ref lhs: string, rhs: string) do _textAssign(lhs, rhs);
operator +=(ref lhs: string, rhs: string) do _textAppend(lhs, rhs);
operator +(a: string, b: string): string do return _textConcatenate(a, b);
operator *(text: string, times: integral): string do return _textRepeat(text, times: int);
operator *(times: integral, text: string): string do return _textRepeat(text, times: int);
operator ==(a: string, b: string): bool do return _textEquals(a, b);
operator !=(a: string, b: string): bool do return !_textEquals(a, b);
operator <(a: string, b: string): bool do return _textCompare(a, b) < 0;
operator <=(a: string, b: string): bool do return _textCompare(a, b) <= 0;
operator >(a: string, b: string): bool do return _textCompare(a, b) > 0;
operator >=(a: string, b: string): bool do return _textCompare(a, b) >= 0;

// Code points

proc string.numCodepoints: int do return _length;
proc string.byteIndices do return 0..<_size;
proc string.this(i: int): string do return this.item(i);
proc param string.this(param i: int) param do return __primitive("param string", "item", this, i);

proc string.this(i: byteIndex): string {
  _textCheckIndex(string, i._index, _size, " bytes");
  _textCheckBoundary(this, i._index);
  return _textItemAt(this, i._index);
}

iter string.these(): string {
  for character in this.items() do yield character;
}

private proc codepointAt(text: string, at: int): int(32) do
  return steeple_text_codepoint(text._bytes + at, text._size - at);

proc string.codepoint(i: int): int(32) do return codepointAt(this, _textItemOffset(this, i));

proc string.toCodepoint(): int(32) {
  if _length != 1 then __primitive("halt", "halt reached - toCodepoint() needs exactly one codepoint");
  return codepointAt(this, 0);
}

proc param string.numCodepoints param do return this.size;
proc param string.codepoint(param i: int) param do return this.item(i).toCodepoint();

proc param string.toCodepoint() param {
  if this.size != 1 then __primitive("error", "toCodepoint() needs exactly one codepoint");
  if this.numBytes == 1 then return this.byte(0): int(32);
  else return appendContinuations(this, 1, this.byte(0): int & (0x7f >> this.numBytes)): int(32);
}

// Each byte after the first of a UTF-8 sequence holds six more bits.
private proc appendContinuations(param sequence: string, param at: int, param bits: int) param {
  if at == sequence.numBytes then return bits;
  else return appendContinuations(sequence, at + 1, bits << 6 | sequence.byte(at): int & 0x3f);
}

iter string.codepoints(): int(32) {
  for at in _textItemOffsets(this) do yield codepointAt(this, at);
}

proc codepointToString(i: int(32)): string {
  var text: string;
  if !steeple_text_from_codepoint(i, __primitive("address", text)) then
    __primitive("halt", "halt reached - ", i, " is not a Unicode codepoint");
  return text;
}

proc ref string.appendCodepointValues(codepoints: int...) {
  for code in codepoints do this += codepointToString(code: int(32));
}

// Other representations

enum encodePolicy { unescape, pass }

// Outside the record, where `bytes` names the type.
private proc encoded(text: string, policy: encodePolicy): bytes {
  var result: bytes;
  if policy == encodePolicy.pass then _textAssign(result, text);
  else steeple_text_unescape(text._bytes, text._size, __primitive("address", result));
  return result;
}

proc string.encode(policy = encodePolicy.pass) do return encoded(this, policy);

proc type string.createCopyingBuffer(x, length: int = _cStringSize(x), size: int = length + 1,
                                     policy = decodePolicy.strict): string throws do
  return _decoded(x: c_ptr(uint(8)), length, policy);

proc type string.createAdoptingBuffer(x, length: int = _cStringSize(x), size: int = length + 1): string throws {
  defer _freeCString(x);
  return _decoded(x: c_ptr(uint(8)), length, decodePolicy.strict);
}

proc type string.createBorrowingBuffer(x: string): string do return _textBorrow(string, x._bytes, x._size);

proc type string.createBorrowingBuffer(x, length: int = _cStringSize(x), size: int = length + 1): string throws
    where x.type != string {
  _decoded(x: c_ptr(uint(8)), length, decodePolicy.strict);
  return _textBorrow(string, x, length);
}

// Indices

type codepointIndex = int;

record byteIndex {
  var _index: int;

  proc init(i: int = 0) { _index = i; }
  proc init=(other: byteIndex) { _index = other._index; }
  proc init=(i: int) { _index = i; }

  proc serialize(writer, ref serializer) throws do writer.write(_index);
}

operator :(i: byteIndex, type t: int): int do return i._index;
operator :(i: int, type t: byteIndex): byteIndex do return new byteIndex(i);
operator =(ref lhs: byteIndex, rhs: byteIndex) { lhs._index = rhs._index; }
operator =(ref lhs: byteIndex, rhs: int) { lhs._index = rhs; }
operator +=(ref lhs: byteIndex, rhs: int) { lhs._index += rhs; }
operator -=(ref lhs: byteIndex, rhs: int) { lhs._index -= rhs; }
operator +(a: byteIndex, b: int): byteIndex do return new byteIndex(a._index + b);
operator +(a: int, b: byteIndex): byteIndex do return b + a;
operator -(a: byteIndex, b: int): byteIndex do return new byteIndex(a._index - b);
operator -(a: byteIndex, b: byteIndex): int do return a._index - b._index;
operator ==(a: byteIndex, b: int): bool do return a._index == b;
operator ==(a: int, b: byteIndex): bool do return a == b._index;
operator !=(a: byteIndex, b: int): bool do return a._index != b;
operator !=(a: int, b: byteIndex): bool do return a != b._index;
operator <(a: byteIndex, b: int): bool do return a._index < b;
operator <(a: int, b: byteIndex): bool do return a < b._index;
operator <=(a: byteIndex, b: int): bool do return a._index <= b;
operator <=(a: int, b: byteIndex): bool do return a <= b._index;
operator >(a: byteIndex, b: int): bool do return a._index > b;
operator >(a: int, b: byteIndex): bool do return a > b._index;
operator >=(a: byteIndex, b: int): bool do return a._index >= b;
operator >=(a: int, b: byteIndex): bool do return a >= b._index;

// `fileReader` and its text input; part of IO.
// A method that fills an argument returns false at the end of the file. One that returns a value throws there.

use OS, IO, IODeserializers;

private extern proc steeple_read_begin(channel: c_ptr(void)): int(32);
private extern proc steeple_read_format(channel: c_ptr(void), buffer: c_ptr(uint(8)), size: int): int(32);
private extern proc steeple_read_star(channel: c_ptr(void), value: int, taken: c_ptr(void)): int(32);
private extern proc steeple_read_deserializes(channel: c_ptr(void), into: c_ptr(void)): int(32);
private extern proc steeple_read_finish(channel: c_ptr(void)): int(32);
private extern proc steeple_read_end(channel: c_ptr(void));
private extern proc steeple_read_scalar(channel: c_ptr(void), code: int, into: c_ptr(void)): int(32);
private extern proc steeple_read_text(channel: c_ptr(void), unicode: bool, into: c_ptr(void)): int(32);
private extern proc steeple_read_name(channel: c_ptr(void), into: c_ptr(void)): int(32);
private extern proc steeple_read_literal(channel: c_ptr(void), buffer: c_ptr(uint(8)), size: int,
                                         skipSpace: bool): int(32);
private extern proc steeple_read_newline(channel: c_ptr(void), onlyBlanks: bool): int(32);
private extern proc steeple_read_until(channel: c_ptr(void), separator: c_ptr(uint(8)), size: int, maxSize: int,
                                       unicode: bool, fate: int, into: c_ptr(void)): int(32);
private extern proc steeple_read_amount(channel: c_ptr(void), maxSize: int, unicode: bool, into: c_ptr(void)): int(32);
private extern proc steeple_read_raw(channel: c_ptr(void), into: c_ptr(uint(8)), size: int,
                                     count: c_ptr(void)): int(32);
private extern proc steeple_read_mark(channel: c_ptr(void)): int(32);
private extern proc steeple_read_unmark(channel: c_ptr(void), revert: bool): int(32);

// The runtime locks every statement, so `locking` changes only the type.
record fileReader {
  param locking: bool;
  type deserializerType = defaultDeserializer;
  var _channel: _channelShare;
  var _deserializer: _serializerHolder(deserializerType);
}

proc fileReader.writing param do return false;
proc fileReader.deserializer ref do return _heldSerializer(_deserializer);
proc fileReader._unlocked() do return new fileReader(false, deserializerType, _channel, _deserializer);

proc fileReader.withDeserializer(in deserializer) do
  return new fileReader(locking, deserializer.type, _channel, _holdSerializer(deserializer));

proc fileReader.withDeserializer(type deserializerType) do return this.withDeserializer(new deserializerType());

private proc wasRead(status: int(32)): bool throws {
  if status != _endOfFile then _checkStatus(status);
  return status == 0;
}

private proc wasMatched(status: int(32)): bool throws do return status != _badFormat && wasRead(status);

// Values

proc fileReader._readPlain(ref x): void throws {
  var value: x.type;
  if _scalarCode(x.type) >= 0 {
    _checkStatus(steeple_read_scalar(_channel.handle, _scalarCode(x.type), __primitive("address", value)));
  } else if _isText(x.type) {
    _checkStatus(steeple_read_text(_channel.handle, x.type == string, __primitive("address", value)));
  } else {
    var name: string;
    _checkStatus(steeple_read_name(_channel.handle, __primitive("address", name)));
    if !_parseText(name, value) then throw new BadFormatError("'" + name + "' is not a constant of " + x.type: string);
  }
  x = value;
}

private proc deserializes(channel: c_ptr(void)): bool throws {
  var answer: bool;
  _checkStatus(steeple_read_deserializes(channel, __primitive("address", answer)));
  return answer;
}

// Reads one argument of an open statement.
proc fileReader._readValue(ref x): void throws {
  const channel = _channel.handle;
  if _isPlainValue(x.type) && deserializerType == defaultDeserializer {
    this._readPlain(x);
  } else if _isPlainValue(x.type) && !deserializes(channel) {
    this._readPlain(x);
  } else {
    defer steeple_read_end(channel);
    _checkStatus(steeple_read_begin(channel));
    this.deserializer.deserializeValue(this._unlocked(), x);
  }
}

proc fileReader.read(ref args...): bool throws {
  defer steeple_read_end(_channel.handle);
  _checkStatus(steeple_read_begin(_channel.handle));
  try {
    for param i in 0..<args.size do this._readValue(args(i));
  } catch e: EofError {
    return false;
  }
  return true;
}

proc fileReader.read(type t): t throws {
  defer steeple_read_end(_channel.handle);
  _checkStatus(steeple_read_begin(_channel.handle));
  return this.deserializer.deserializeType(this._unlocked(), t);
}

proc fileReader.read(type first, type second, type rest...) throws {
  const value = this.read(first);
  return (value, (...this.read(second, (...rest))));
}

proc fileReader.read(type first, type second) throws {
  const value = this.read(first);
  return (value, this.read(second));
}

proc fileReader.readln(): bool throws do
  return !this._isAtEnd() && wasRead(steeple_read_newline(_channel.handle, false));

proc fileReader.readln(ref args...): bool throws {
  this.lock();
  defer this.unlock();
  return this.read((...args)) && wasRead(steeple_read_newline(_channel.handle, false));
}

proc fileReader.readln(type t...) throws {
  this.lock();
  defer this.unlock();
  const values = this.read((...t));
  _checkStatus(steeple_read_newline(_channel.handle, false));
  return values;
}

// Whether the next conversion has a `*`, which this argument then fills.
private proc fillsStar(channel: c_ptr(void), const ref x): bool throws {
  var taken = false;
  if isIntegralValue(x) then _checkStatus(steeple_read_star(channel, x: int, __primitive("address", taken)));
  else if _isText(x.type) then
    if x._size == 1 then _checkStatus(steeple_read_star(channel, x.toByte(), __primitive("address", taken)));
  return taken;
}

// Input that does not match is left unread.
private proc readFormatted(reader, const fmt, ref args...): bool throws {
  const channel = reader._channel.handle;
  defer steeple_read_end(channel);
  _checkStatus(steeple_read_begin(channel));
  _checkStatus(steeple_read_format(channel, fmt._bytes, fmt._size));
  var matched = false;
  reader.mark();
  defer steeple_read_unmark(channel, !matched);
  try {
    for param i in 0..<args.size do
      if args(i).type != _noArguments then
        if !fillsStar(channel, args(i)) then reader._readValue(args(i));
    _checkStatus(steeple_read_finish(channel));
    matched = true;
  } catch e: EofError {
  } catch e: BadFormatError {
  }
  return matched;
}

// Stands in where a variable-length list cannot be empty.
record _noArguments {}

proc fileReader.readf(const fmt, ref args...): bool throws where _isText(fmt.type) do
  return readFormatted(this, fmt, (...args));

proc fileReader.readf(const fmt): bool throws where _isText(fmt.type) {
  var absent: _noArguments;
  return readFormatted(this, fmt, absent);
}

// Literals

proc fileReader.readLiteral(const literal, ignoreWhitespace = true): void throws where _isText(literal.type) do
  _checkStatus(steeple_read_literal(_channel.handle, literal._bytes, literal._size, ignoreWhitespace));

proc fileReader.matchLiteral(const literal, ignoreWhitespace = true): bool throws where _isText(literal.type) do
  return wasMatched(steeple_read_literal(_channel.handle, literal._bytes, literal._size, ignoreWhitespace));

proc fileReader._isNext(literal: string): bool throws {
  this.mark();
  defer this.revert();
  return this.matchLiteral(literal);
}

proc fileReader.readNewline(): void throws do _checkStatus(steeple_read_newline(_channel.handle, true));
proc fileReader.matchNewline(): bool throws do return wasMatched(steeple_read_newline(_channel.handle, true));

// Text up to a separator

// In a string, `stripNewline` also strips a carriage return before the separator.
enum _separatorFate { keep, strip, leave, stripNewline }

private proc fillUntil(reader, const separator, ref text, maxSize: int, fate: _separatorFate): bool throws {
  // The text may be on a GPU locale, and its buffer can be used again.
  var received: text.type;
  received <=> text;
  defer text <=> received;
  return wasRead(steeple_read_until(reader._channel.handle, separator._bytes, separator._size, maxSize,
                                    text.type == string, __primitive("ordinal", fate),
                                    __primitive("address", received)));
}

private proc textUntil(reader, const separator, type t, maxSize: int, fate: _separatorFate): t throws {
  var text: t;
  if !fillUntil(reader, separator, text, maxSize, fate) then throw new EofError();
  return text;
}

private proc consumed(strip: bool) do return if strip then _separatorFate.strip else _separatorFate.keep;
private proc lineEnd(strip: bool) do return if strip then _separatorFate.stripNewline else _separatorFate.keep;

proc fileReader.readLine(ref s, maxSize = -1, stripNewline = false): bool throws where _isText(s.type) do
  return fillUntil(this, "\n", s, maxSize, lineEnd(stripNewline));

proc fileReader.readLine(type t = string, maxSize = -1, stripNewline = false): t throws where _isText(t) do
  return textUntil(this, "\n", t, maxSize, lineEnd(stripNewline));

// Returns how many bytes the line had.
proc fileReader.readLine(ref a: [] ?t, maxSize = a.size, stripNewline = false): int throws
    where a.rank == 1 && (t == uint(8) || t == int(8)) {
  if maxSize > a.size then throw new IllegalArgumentError("maxSize", "it exceeds the size of the array");
  var line: bytes;
  this.readLine(line, maxSize, stripNewline);
  for (i, value) in zip(a.domain.dim(0) # line.size, line) do a[i] = value: t;
  return line.size;
}

iter fileReader.lines(stripNewline = false, type t = string, targetLocales: ?l = none): t {
  var line: t;
  while (try! this.readLine(line, stripNewline=stripNewline)) do yield line;
}

iter fileReader.lines(param tag: iterKind, stripNewline = false, type t = string, targetLocales: ?l = none): t
    where tag == iterKind.standalone {
  coforall 1..here.maxTaskPar {
    var line: t;
    while (try! this.readLine(line, stripNewline=stripNewline)) do yield line;
  }
}

proc fileReader.readThrough(const separator, ref s: separator.type, maxSize = -1, stripSeparator = false): bool throws
    where _isText(separator.type) do
  return fillUntil(this, separator, s, maxSize, consumed(stripSeparator));

proc fileReader.readThrough(const separator, maxSize = -1, stripSeparator = false) throws
    where _isText(separator.type) do
  return textUntil(this, separator, separator.type, maxSize, consumed(stripSeparator));

proc fileReader.readTo(const separator, ref s: separator.type, maxSize = -1): bool throws
    where _isText(separator.type) do
  return fillUntil(this, separator, s, maxSize, _separatorFate.leave);

proc fileReader.readTo(const separator, maxSize = -1) throws where _isText(separator.type) do
  return textUntil(this, separator, separator.type, maxSize, _separatorFate.leave);

proc fileReader.advanceTo(const separator): void throws where _isText(separator.type) {
  textUntil(this, separator, bytes, -1, _separatorFate.leave);
  if this._isAtEnd() then throw new UnexpectedEofError("the separator was not found");
}

proc fileReader.advanceThrough(const separator): void throws where _isText(separator.type) {
  this.advanceTo(separator);
  this.advance(separator._size);
}

// Text by its length; a negative one is all that is left

private proc fillAmount(reader, ref text, maxSize: int): bool throws {
  var received: text.type;
  defer text <=> received;
  return wasRead(steeple_read_amount(reader._channel.handle, maxSize, text.type == string,
                                     __primitive("address", received)));
}

private proc textAmount(reader, type t, maxSize: int): t throws {
  var text: t;
  if !fillAmount(reader, text, maxSize) then throw new EofError();
  return text;
}

proc fileReader.readString(ref s: string, maxSize: int): bool throws do return fillAmount(this, s, maxSize);
proc fileReader.readBytes(ref b: bytes, maxSize: int): bool throws do return fillAmount(this, b, maxSize);
proc fileReader.readString(maxSize: int): string throws do return textAmount(this, string, maxSize);
proc fileReader.readBytes(maxSize: int): bytes throws do return textAmount(this, bytes, maxSize);
proc fileReader.readAll(type t = bytes): t throws where _isText(t) do return textAmount(this, t, -1);

proc fileReader.readAll(ref s): int throws where _isText(s.type) {
  fillAmount(this, s, -1);
  return s.size;
}

proc fileReader.readCodepoint(): int throws do return this.readString(1).toCodepoint();

proc fileReader.readCodepoint(ref c: int): bool throws {
  if this._isAtEnd() then return false;
  c = this.readCodepoint();
  return true;
}

proc fileReader._readRaw(into: c_ptr(uint(8)), size: int): int throws {
  var count: int;
  _checkStatus(steeple_read_raw(_channel.handle, into, size, __primitive("address", count)));
  return count;
}

// Position

proc fileReader.advance(amount: int): void throws {
  if amount < 0 then throw new IllegalArgumentError("a fileReader cannot advance backwards");
  if this.readBytes(amount).size < amount then throw new EofError("in advance");
}

proc fileReader.mark(): int throws {
  _checkStatus(steeple_read_mark(_channel.handle));
  return this.offset();
}

proc fileReader.commit(): void do try! _checkStatus(steeple_read_unmark(_channel.handle, false));
proc fileReader.revert(): void do try! _checkStatus(steeple_read_unmark(_channel.handle, true));

proc fileReader.assertEOF(errStr = "- Not at EOF"): void {
  if !(try! this._isAtEnd()) then halt("assert failed ", errStr);
}

proc fileReader._isAtEnd(): bool throws {
  this.lock();
  defer this.unlock();
  this.mark();
  defer this.revert();
  var next: uint(8);
  return this._readRaw(__primitive("address", next), 1) == 0;
}

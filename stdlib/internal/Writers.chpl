// `fileWriter`, which every `serialize` method receives. The IO module opens files and adds binary output.

private extern proc steeple_channel_retain(channel: c_ptr(void));
private extern proc steeple_write_begin(channel: c_ptr(void));
private extern proc steeple_write_serializes(channel: c_ptr(void)): bool;
private extern proc steeple_write_end(channel: c_ptr(void));
private extern proc steeple_write_raw(channel: c_ptr(void), buffer: c_ptr(uint(8)), size: int): int(32);
private extern proc steeple_write_flush(channel: c_ptr(void)): int(32);
private extern proc steeple_failure_details(into: c_ptr(void));

extern "steeple_channel_release" proc _releaseChannel(channel: c_ptr(void));
extern "steeple_write_format" proc _setFormat(channel: c_ptr(void), buffer: c_ptr(uint(8)), size: int);
extern "steeple_write_finish" proc _finishWrite(channel: c_ptr(void), newline: bool): int(32);

// A share in a file, reader or writer of the runtime, which the last share closes.
record _channelShare {
  var handle: c_ptr(void);

  proc init(handle: c_ptr(void) = nil) {
    this.handle = handle;
    steeple_channel_retain(handle);
  }

  proc init=(other: _channelShare) {
    this.handle = other.handle;
    steeple_channel_retain(other.handle);
  }

  proc deinit() do _releaseChannel(handle);
}

operator =(ref lhs: _channelShare, rhs: _channelShare) {
  steeple_channel_retain(rhs.handle);
  _releaseChannel(lhs.handle);
  lhs.handle = rhs.handle;
}

// What the runtime has to say about the status that it last returned.
proc _failureDetails(): string {
  var details: string;
  steeple_failure_details(__primitive("address", details));
  return details;
}

// Only the base class, since a program that prints an array compiles this.
proc _checkWritten(status: int(32)): void throws {
  use OS;
  if status != 0 then throw new SystemError(new errorCode(status), _failureDetails());
}

// Copies of a writer or reader share its serializer, unless that has no state to share.

class _serializerBox {
  var value;
}

proc _serializerHolder(type t) type {
  if __primitive("field count", t) == 0 then return t;
  else return shared _serializerBox(t)?;
}

proc _holdSerializer(in serializer): _serializerHolder(serializer.type) {
  if __primitive("field count", serializer.type) == 0 then return serializer;
  else return new shared _serializerBox(serializer);
}

proc _heldSerializer(const ref holder) ref {
  if __primitive("type kind", holder.type) == "class" then return holder!.value;
  else return __primitive("address", holder).deref();
}

// The runtime locks every statement, so `locking` changes only the type.
record fileWriter {
  param locking: bool;
  type serializerType = defaultSerializer;
  var _channel: _channelShare;
  var _serializer: _serializerHolder(serializerType);
}

proc _defaultWriter(param locking: bool, channel: c_ptr(void)) do
  return new fileWriter(locking, defaultSerializer, new _channelShare(channel));

proc fileWriter.writing param do return true;
proc fileWriter.serializer ref do return _heldSerializer(_serializer);

proc fileWriter.withSerializer(in serializer) do
  return new fileWriter(locking, serializer.type, _channel, _holdSerializer(serializer));

proc fileWriter.withSerializer(type serializerType) do return this.withSerializer(new serializerType());

// Writes one argument of an open statement.
proc fileWriter._writeValue(const x): void throws {
  const channel = _channel.handle;
  if _isPlainValue(x) && serializerType == defaultSerializer {
    _printValue(channel, x);
  } else if _isPlainValue(x) && !steeple_write_serializes(channel) {
    _printValue(channel, x);
  } else {
    steeple_write_begin(channel);
    defer steeple_write_end(channel);
    const unlocked = new fileWriter(false, serializerType, _channel, _serializer);
    unlocked.serializer.serializeValue(unlocked, x);
  }
}

proc fileWriter.write(const args...): void throws {
  steeple_write_begin(_channel.handle);
  defer steeple_write_end(_channel.handle);
  for param i in 0..<args.size do this._writeValue(args(i));
  _checkWritten(_finishWrite(_channel.handle, false));
}

proc fileWriter.writeln(const args...): void throws {
  steeple_write_begin(_channel.handle);
  defer steeple_write_end(_channel.handle);
  for param i in 0..<args.size do this._writeValue(args(i));
  _checkWritten(_finishWrite(_channel.handle, true));
}

proc fileWriter.writef(const fmt, const args...): void throws where _isText(fmt.type) {
  steeple_write_begin(_channel.handle);
  defer steeple_write_end(_channel.handle);
  _setFormat(_channel.handle, fmt._bytes, fmt._size);
  for param i in 0..<args.size do this._writeValue(args(i));
  _checkWritten(_finishWrite(_channel.handle, false));
}

// `sep` goes between the values, and can only be given by name.
proc fileWriter.write(const args..., sep: ?s = none): void throws where s == string do
  this._writeSeparated(sep, false, (...args));

proc fileWriter.writeln(const args..., sep: ?s = none): void throws where s == string do
  this._writeSeparated(sep, true, (...args));

proc fileWriter._writeSeparated(sep: string, newline: bool, const args...): void throws {
  steeple_write_begin(_channel.handle);
  defer steeple_write_end(_channel.handle);
  for param i in 0..<args.size {
    if i > 0 then this.writeLiteral(sep);
    this._writeValue(args(i));
  }
  _checkWritten(_finishWrite(_channel.handle, newline));
}

proc fileWriter.write(): void throws {}
proc fileWriter.writeln(): void throws do this.writeNewline();
proc fileWriter.writef(const fmt): void throws where _isText(fmt.type) do this.writeLiteral(fmt.format());

proc fileWriter._writeRaw(buffer: c_ptr(uint(8)), size: int): void throws do
  _checkWritten(steeple_write_raw(_channel.handle, buffer, size));

proc fileWriter.writeLiteral(const literal): void throws where _isText(literal.type) do
  this._writeRaw(literal._bytes, literal._size);

proc fileWriter.writeNewline(): void throws do this.writeLiteral("\n");
proc fileWriter.flush(): void throws do _checkWritten(steeple_write_flush(_channel.handle));

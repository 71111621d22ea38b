// Files and the standard streams. Writers are internal, since every program prints.

public use OS, IOReaders, IODeserializers, IOBinary, IOBinarySerializers;

// Programs name this for `format`, `writef` and `readf`, which need no `use` of their own.
module FormattedIO {}

private extern proc steeple_standard_channel(descriptor: int): c_ptr(void);
private extern proc steeple_file_open(path: c_ptr(uint(8)), size: int, mode: int, into: c_ptr(void)): int(32);
private extern proc steeple_file_open_unnamed(inMemory: bool, into: c_ptr(void)): int(32);
private extern proc steeple_file_adopt(descriptor: int(32), isOwned: bool, into: c_ptr(void)): int(32);
private extern proc steeple_file_channel(handle: c_ptr(void), writing: bool, start: int, end: int,
                                         into: c_ptr(void)): int(32);
private extern proc steeple_file_size(handle: c_ptr(void), into: c_ptr(void)): int(32);
private extern proc steeple_file_sync(handle: c_ptr(void)): int(32);
private extern proc steeple_file_path(handle: c_ptr(void), into: c_ptr(void)): int(32);
private extern proc steeple_channel_file(handle: c_ptr(void), into: c_ptr(void)): int(32);
private extern proc steeple_channel_is_open(handle: c_ptr(void)): bool;
private extern proc steeple_channel_close(handle: c_ptr(void)): int(32);
private extern proc steeple_channel_offset(handle: c_ptr(void)): int;
private extern proc steeple_channel_seek(handle: c_ptr(void), start: int, end: int): int(32);
private extern proc steeple_channel_lock(handle: c_ptr(void), locked: bool);
private extern proc steeple_write_mark(handle: c_ptr(void)): int(32);
private extern proc steeple_write_unmark(handle: c_ptr(void), revert: bool): int(32);

enum ioMode { r = 1, cw, rw, cwr, a }

// Hints are accepted, and the runtime needs none.
record ioHintSet {
  proc type empty do return new ioHintSet();
  proc type sequential do return new ioHintSet();
  proc type random do return new ioHintSet();
  proc type prefetch do return new ioHintSet();
  proc type mmap(useMmap = true) do return new ioHintSet();
  operator |(a: ioHintSet, b: ioHintSet) do return a;
  operator &(a: ioHintSet, b: ioHintSet) do return a;
}

// Files

record file {
  var _channel: _channelShare;

  proc init() {}

  proc init(fileDescriptor: int, hints = ioHintSet.empty, own = false) throws {
    init this;
    _checkStatus(steeple_file_adopt(fileDescriptor: int(32), own, __primitive("address", _channel.handle)));
  }

  // The file gets a descriptor of its own, so the C stream stays the caller's to close.
  proc init(fp: c_ptr, hints = ioHintSet.empty) throws {
    extern proc fileno(stream: c_ptr(void)): int(32);
    this.init(fileno(fp: c_ptr(void)), hints);
  }
}

proc open(path: string, mode: ioMode, hints = ioHintSet.empty): file throws {
  var opened: file;
  _checkStatus(steeple_file_open(path._bytes, path._size, __primitive("ordinal", mode),
                                 __primitive("address", opened._channel.handle)));
  return opened;
}

private proc openUnnamed(inMemory: bool): file throws {
  var opened: file;
  _checkStatus(steeple_file_open_unnamed(inMemory, __primitive("address", opened._channel.handle)));
  return opened;
}

proc openMemFile(): file throws do return openUnnamed(inMemory=true);
proc openTempFile(hints = ioHintSet.empty): file throws do return openUnnamed(inMemory=false);

proc file.isOpen(): bool do return steeple_channel_is_open(_channel.handle);
proc file.close(): void throws do _checkStatus(steeple_channel_close(_channel.handle));
proc file.fsync(): void throws do _checkStatus(steeple_file_sync(_channel.handle));

proc file.size: int throws {
  var count: int;
  _checkStatus(steeple_file_size(_channel.handle, __primitive("address", count)));
  return count;
}

proc file.path: string throws {
  var absolute: string;
  _checkStatus(steeple_file_path(_channel.handle, __primitive("address", absolute)));
  return absolute;
}

private proc regionStart(region): int do return if region.hasLowBound() then region._low else 0;
private proc regionEnd(region): int do return if region.hasHighBound() then region._high + 1 else max(int);

private proc openChannel(source: file, writing: bool, region): _channelShare throws {
  var channel: _channelShare;
  _checkStatus(steeple_file_channel(source._channel.handle, writing, regionStart(region), regionEnd(region),
                                    __primitive("address", channel.handle)));
  return channel;
}

proc file.reader(param locking = false, region: range(?) = 0.., hints = ioHintSet.empty,
                 in deserializer: ?dt = new defaultDeserializer()) throws do
  return new fileReader(locking, deserializer.type, openChannel(this, false, region), _holdSerializer(deserializer));

proc file.writer(param locking = false, region: range(?) = 0.., hints = ioHintSet.empty,
                 in serializer: ?st = new defaultSerializer()) throws do
  return new fileWriter(locking, serializer.type, openChannel(this, true, region), _holdSerializer(serializer));

proc openReader(path: string, param locking = false, region: range(?) = 0.., hints = ioHintSet.empty,
                in deserializer: ?dt = new defaultDeserializer()) throws do
  return open(path, ioMode.r).reader(locking, region, hints, deserializer);

proc openWriter(path: string, param locking = false, hints = ioHintSet.empty,
                in serializer: ?st = new defaultSerializer()) throws do
  return open(path, ioMode.cw).writer(locking, 0.., hints, serializer);

private proc openText(const text, in deserializer) throws {
  const memory = openMemFile(), writer = memory.writer();
  writer.writeLiteral(text);
  writer.close();
  return memory.reader(deserializer=deserializer);
}

proc openStringReader(const s: string, in deserializer: ?dt = new defaultDeserializer()) throws do
  return openText(s, deserializer);

proc openBytesReader(const b: bytes, in deserializer: ?dt = new defaultDeserializer()) throws do
  return openText(b, deserializer);

// The standard streams

proc stdin do return new fileReader(true, defaultDeserializer, new _channelShare(steeple_standard_channel(0)));
proc stdout do return _defaultWriter(true, steeple_standard_channel(1));
proc stderr do return _defaultWriter(true, steeple_standard_channel(2));

proc read(ref args...): bool throws do return stdin.read((...args));
proc read(type t...) throws do return stdin.read((...t));
proc readln(): bool throws do return stdin.readln();
proc readln(ref args...): bool throws do return stdin.readln((...args));
proc readln(type t...) throws do return stdin.readln((...t));
proc readf(fmt: string): bool throws do return stdin.readf(fmt);
proc readf(fmt: string, ref args...): bool throws do return stdin.readf(fmt, (...args));

proc readLine(ref s, maxSize = -1, stripNewline = false): bool throws where _isText(s.type) do
  return stdin.readLine(s, maxSize, stripNewline);

proc readLine(ref a: [], maxSize = a.size, stripNewline = false): int throws do
  return stdin.readLine(a, maxSize, stripNewline);

proc readLine(type t = string, maxSize = -1, stripNewline = false): t throws do
  return stdin.readLine(t, maxSize, stripNewline);

// What readers and writers share

proc fileReader.close(): void throws do _checkStatus(steeple_channel_close(_channel.handle));
proc fileWriter.close(): void throws do _checkStatus(steeple_channel_close(_channel.handle));
proc fileReader.isClosed(): bool do return !steeple_channel_is_open(_channel.handle);
proc fileWriter.isClosed(): bool do return !steeple_channel_is_open(_channel.handle);
proc fileReader.offset(): int do return steeple_channel_offset(_channel.handle);
proc fileWriter.offset(): int do return steeple_channel_offset(_channel.handle);
proc fileReader.lock(): void throws do steeple_channel_lock(_channel.handle, true);
proc fileWriter.lock(): void throws do steeple_channel_lock(_channel.handle, true);
proc fileReader.unlock(): void do steeple_channel_lock(_channel.handle, false);
proc fileWriter.unlock(): void do steeple_channel_lock(_channel.handle, false);

private proc fileOf(channel: _channelShare): file {
  var found: file;
  try! _checkStatus(steeple_channel_file(channel.handle, __primitive("address", found._channel.handle)));
  return found;
}

proc fileReader.getFile(): file do return fileOf(_channel);
proc fileWriter.getFile(): file do return fileOf(_channel);

private proc confine(channel: _channelShare, region): void throws do
  _checkStatus(steeple_channel_seek(channel.handle, regionStart(region), regionEnd(region)));

proc fileReader.seek(region: range(?)): void throws do confine(_channel, region);
proc fileWriter.seek(region: range(?)): void throws do confine(_channel, region);

proc fileWriter.mark(): int throws {
  _checkStatus(steeple_write_mark(_channel.handle));
  return this.offset();
}

proc fileWriter.commit(): void do try! _checkStatus(steeple_write_unmark(_channel.handle, false));
proc fileWriter.revert(): void do try! _checkStatus(steeple_write_unmark(_channel.handle, true));

// A user's serializer calls `serialize` on whatever is not a scalar.

proc _tuple.serialize(writer, ref serializer): void throws do _serializeParts(this, writer, serializer);

proc (record).serialize(writer, ref serializer): void throws where serializer.type != defaultSerializer do
  _serializeParts(this, writer, serializer);

proc (class).serialize(writer, ref serializer): void throws where serializer.type != defaultSerializer do
  __primitive("dispatch", "_serializeParts", this.borrow(), writer, serializer);

// Unformatted output

proc fileWriter.writeString(s: string, size = s.size): void throws do this.writeLiteral(s[..<size]);
proc fileWriter.writeBytes(b: bytes, size = b.size): void throws do this.writeLiteral(b[..<size]);
proc fileWriter.writeByte(byte: uint(8)): void throws do this._writeRaw(__primitive("address", byte), 1);
proc fileWriter.writeCodepoint(codepoint: int): void throws do this.writef("%c", codepoint);

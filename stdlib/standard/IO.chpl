// Files, the standard streams and binary I/O. Writers are internal, since every program prints.

public use OS, IOReaders, IODeserializers;

private extern proc steeple_standard_channel(descriptor: int): c_ptr(void);
private extern proc steeple_file_open(path: c_ptr(uint(8)), size: int, mode: int, into: c_ptr(void)): int(32);
private extern proc steeple_file_open_unnamed(inMemory: bool, into: c_ptr(void)): int(32);
private extern proc steeple_file_adopt(descriptor: int(32), isOwned: bool, into: c_ptr(void)): int(32);
private extern proc steeple_file_channel(handle: c_ptr(void), writing: bool, start: int, end: int,
                                         into: c_ptr(void)): int(32);
private extern proc steeple_file_size(handle: c_ptr(void), into: c_ptr(void)): int(32);
private extern proc steeple_file_sync(handle: c_ptr(void)): int(32);
private extern proc steeple_file_path(handle: c_ptr(void), into: c_ptr(void)): int(32);
private extern proc steeple_channel_is_open(handle: c_ptr(void)): bool;
private extern proc steeple_channel_close(handle: c_ptr(void)): int(32);
private extern proc steeple_channel_offset(handle: c_ptr(void)): int;
private extern proc steeple_channel_seek(handle: c_ptr(void), start: int, end: int): int(32);
private extern proc steeple_channel_lock(handle: c_ptr(void), locked: bool);
private extern proc steeple_alloc(size: int): c_ptr(void);
private extern proc steeple_free(memory: c_ptr(void));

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
                 in deserializer = new defaultDeserializer()) throws do
  return new fileReader(locking, deserializer.type, openChannel(this, false, region), _holdSerializer(deserializer));

proc file.writer(param locking = false, region: range(?) = 0.., hints = ioHintSet.empty,
                 in serializer = new defaultSerializer()) throws do
  return new fileWriter(locking, serializer.type, openChannel(this, true, region), _holdSerializer(serializer));

proc openReader(path: string, param locking = false, region: range(?) = 0.., hints = ioHintSet.empty,
                in deserializer = new defaultDeserializer()) throws do
  return open(path, ioMode.r).reader(locking, region, hints, deserializer);

proc openWriter(path: string, param locking = false, hints = ioHintSet.empty,
                in serializer = new defaultSerializer()) throws do
  return open(path, ioMode.cw).writer(locking, 0.., hints, serializer);

private proc openText(const text, in deserializer) throws {
  const memory = openMemFile(), writer = memory.writer();
  writer.writeLiteral(text);
  writer.close();
  return memory.reader(deserializer=deserializer);
}

proc openStringReader(const s: string, in deserializer = new defaultDeserializer()) throws do
  return openText(s, deserializer);

proc openBytesReader(const b: bytes, in deserializer = new defaultDeserializer()) throws do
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

private proc confine(channel: _channelShare, region): void throws do
  _checkStatus(steeple_channel_seek(channel.handle, regionStart(region), regionEnd(region)));

proc fileReader.seek(region: range(?)): void throws do confine(_channel, region);
proc fileWriter.seek(region: range(?)): void throws do confine(_channel, region);

// A user's serializer calls `serialize` on whatever is not a scalar.

proc _tuple.serialize(writer, ref serializer): void throws do _serializeParts(this, writer, serializer);

proc (record).serialize(writer, ref serializer): void throws where serializer.type != defaultSerializer do
  _serializeParts(this, writer, serializer);

// Unformatted output

proc fileWriter.writeString(s: string, size = s.size): void throws do this.writeLiteral(s[..<size]);
proc fileWriter.writeBytes(b: bytes, size = b.size): void throws do this.writeLiteral(b[..<size]);
proc fileWriter.writeByte(byte: uint(8)): void throws do this._writeRaw(__primitive("address", byte), 1);
proc fileWriter.writeCodepoint(codepoint: int): void throws do this.writef("%c", codepoint);

// Binary I/O

// Every supported machine is little-endian.
enum endianness { native = 0, big = 1, little = 2 }

// Arrays pass through a host buffer of this many elements, whatever their layout and locale.
private param batchSize = 16384;

private proc reorder(values: c_ptr(?t), count: int, endian: endianness) {
  if _scalarCode(t) < 0 then __primitive("error", "binary I/O needs numbers, not '", t: string, "'");
  if endian != endianness.big then return;
  param size = __primitive("size of", t);
  param width = if __primitive("type kind", t) == "complex" then size / 2 else size;
  for start in 0..<count * size by width {
    const part = values: c_ptr(uint(8)) + start;
    for i in 0..<width / 2 do part[i] <=> part[width - 1 - i];
  }
}

private proc writeValues(writer, values: c_ptr(?t), count: int, endian: endianness): void throws {
  reorder(values, count, endian);
  writer._writeRaw(values: c_ptr(uint(8)), count * __primitive("size of", t));
}

// How many values there were, up to `count`.
private proc readValues(reader, values: c_ptr(?t), count: int, endian: endianness): int throws {
  param size = __primitive("size of", t);
  const received = reader._readRaw(values: c_ptr(uint(8)), count * size);
  if received % size != 0 then throw new UnexpectedEofError("within a value of type " + t: string);
  reorder(values, received / size, endian);
  return received / size;
}

proc fileWriter.writeBinary(in arg: numeric, endian = endianness.native): void throws do
  writeValues(this, __primitive("address", arg), 1, endian);

proc fileWriter.writeBinary(s: string, size = s.size): void throws do this.writeString(s, size);
proc fileWriter.writeBinary(b: bytes, size = b.size): void throws do this.writeBytes(b, size);

proc fileWriter.writeBinary(ptr: c_ptr(?t), numBytes: int): void throws do
  this._writeRaw(ptr: c_ptr(uint(8)), numBytes);

proc fileWriter.writeBinary(const ref data: [] ?t, endian = endianness.native): void throws {
  const batch = steeple_alloc(batchSize * __primitive("size of", t)): c_ptr(t);
  defer steeple_free(batch);
  this.lock();
  defer this.unlock();
  var count = 0;
  for element in data {
    batch[count] = element;
    count += 1;
    if count == batchSize {
      writeValues(this, batch, count, endian);
      count = 0;
    }
  }
  writeValues(this, batch, count, endian);
}

proc fileReader.readBinary(ref arg: numeric, endian = endianness.native): bool throws {
  var value: arg.type;
  if readValues(this, __primitive("address", value), 1, endian) == 0 then return false;
  arg = value;
  return true;
}

proc fileReader.readBinary(ref s: string, maxSize: int): bool throws do return this.readString(s, maxSize);
proc fileReader.readBinary(ref b: bytes, maxSize: int): bool throws do return this.readBytes(b, maxSize);

proc fileReader.readBinary(ptr: c_ptr(?t), maxBytes: int): int throws do
  return this._readRaw(ptr: c_ptr(uint(8)), maxBytes);

// Returns how many elements were read before the file ended.
proc fileReader.readBinary(ref data: [] ?t, endian = endianness.native): int throws {
  const batch = steeple_alloc(batchSize * __primitive("size of", t)): c_ptr(t);
  defer steeple_free(batch);
  this.lock();
  defer this.unlock();
  var total = 0, used = 0, available = 0;
  for element in data {
    if used == available {
      available = readValues(this, batch, min(batchSize, data.size - total), endian);
      used = 0;
      if available == 0 then break;
    }
    element = batch[used];
    used += 1;
    total += 1;
  }
  return total;
}

proc fileReader.readByte(ref b: uint(8)): bool throws do return this.readBinary(b);

proc fileReader.readByte(): uint(8) throws {
  var value: uint(8);
  if !this.readBinary(value) then throw new EofError("in readByte");
  return value;
}

// Returns how many bytes the file had left.
proc fileReader.readAll(ref a: [] ?t): int throws where t == uint(8) || t == int(8) {
  const count = this.readBinary(a);
  if !this._isAtEnd() then throw new InsufficientCapacityError("the array is shorter than the rest of the file");
  return count;
}

class InsufficientCapacityError: Error {
  var details: string;

  proc init(details: string = "") { this.details = details; }
  override proc message(): string do return "insufficient capacity (" + details + ")";
}

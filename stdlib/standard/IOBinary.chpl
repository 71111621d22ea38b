// Numbers, arrays and bits as they are in memory; part of IO.

use IO;

private extern proc steeple_alloc(size: int): c_ptr(void);
private extern proc steeple_free(memory: c_ptr(void));
private extern proc steeple_write_bits(channel: c_ptr(void), value: uint, count: int): int(32);
private extern proc steeple_read_bits(channel: c_ptr(void), count: int, into: c_ptr(void)): int(32);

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

proc fileWriter.writeBinary(arg: bool): void throws do this.writeByte(arg: uint(8));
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

// Bits, the most significant first. Any other operation goes on at the next byte.

private proc checkBitCount(type t, numBits: int): void throws {
  if numBits < 0 || numBits > __primitive("bits", t) then
    throw new IllegalArgumentError("numBits", "it must be between 0 and the width of " + t: string);
}

proc fileWriter.writeBits(x: integral, numBits: int): void throws {
  checkBitCount(x.type, numBits);
  _checkStatus(steeple_write_bits(_channel.handle, x: uint, numBits));
}

proc fileReader.readBits(type resultType, numBits: int): resultType throws {
  checkBitCount(resultType, numBits);
  var bits: uint;
  _checkStatus(steeple_read_bits(_channel.handle, numBits, __primitive("address", bits)));
  return bits: resultType;
}

proc fileReader.readBits(ref x: integral, numBits: int): bool throws {
  try {
    x = this.readBits(x.type, numBits);
  } catch e: EofError {
    return false;
  }
  return true;
}

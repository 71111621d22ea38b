// Values as bare bytes: no names or punctuation, and a size only before a list or a map; part of IO.

use IO;

// An enum is its ordinal, in as few bytes as hold every one.
private proc ordinalType(type t) type {
  param count = _constantCount(t);
  return uint(if count <= 1 << 8 then 8 else if count <= 1 << 16 then 16 else 32);
}

record binarySerializer {
  const endian: endianness = endianness.native;

  proc ref serializeValue(writer, const val): void throws {
    param kind = __primitive("type kind", val);
    if kind == "string" || kind == "bytes" || kind == "bool" {
      writer.writeBinary(val);
    } else if kind == "enum" {
      writer.writeBinary(__primitive("ordinal", val): ordinalType(val.type), endian);
    } else if _isPlainValue(val) {
      writer.writeBinary(val, endian);
    } else if kind == "range" {
      if val.hasLowBound() then writer.write(val.low);
      if val.hasHighBound() then writer.write(val.high);
      writer.write(val.stride: int, val.alignment);
    } else if _isRectangularDomain(val) {
      writer.write(val.rank, val.dims());
    } else if kind == "class" {
      if isNilableClassValue(val) then
        if val == nil then throw new IllegalArgumentError("binarySerializer cannot write nil");
      _serializeClass(val, writer, this, "");
    } else if kind != "nothing" {
      _serializeValue(val, writer, this);
    }
  }

  proc startRecord(writer, name: string, size: int) throws do return new _bareSerializer(writer);
  proc startClass(writer, name: string, size: int) throws do return new _bareSerializer(writer);
  proc startTuple(writer, size: int) throws do return new _bareSerializer(writer);
  proc startArray(writer, size: int) throws do return new _bareSerializer(writer);
  proc startMap(writer, size: int) throws do return startList(writer, size);

  proc startList(writer, size: int) throws {
    writer.write(size);
    return new _bareSerializer(writer);
  }
}

record _bareSerializer {
  var writer;

  proc writeElement(const element): void throws do writer.write(element);
  proc writeField(name: string, const field): void throws do writer.write(field);
  proc writeKey(const key): void throws do writer.write(key);
  proc writeValue(const val): void throws do writer.write(val);
  proc startClass(writer, name: string, size: int) throws do return new _bareSerializer(writer);
  proc startDim(size: int) throws {}
  proc endDim() throws {}
  proc endArray() throws {}
  proc endRecord() throws {}
  proc endClass() throws {}
  proc endTuple() throws {}
  proc endList() throws {}
  proc endMap() throws {}
}

record binaryDeserializer {
  const endian: endianness = endianness.native;

  proc ref deserializeType(reader, type readType): readType throws do return _deserializeNew(readType, reader, this);

  proc ref deserializeValue(reader, ref val): void throws {
    type t = val.type;
    if _isText(t) {
      throw new IllegalArgumentError("binaryDeserializer cannot know the size of a " + t: string + "; use readBinary");
    } else if t == bool {
      val = reader.readByte() != 0;
    } else if isEnumType(t) {
      const ordinal = reader.read(ordinalType(t)): int;
      if ordinal >= _constantCount(t) then
        throw new BadFormatError(t: string + " has no constant number " + ordinal: string);
      val = __primitive("from ordinal", t, ordinal);
    } else if isNumericType(t) {
      if !reader.readBinary(val, endian) then throw new EofError();
    } else if isRangeType(t) {
      var low, high: t.idxType;
      if val.hasLowBound() then low = reader.read(t.idxType);
      if val.hasHighBound() then high = reader.read(t.idxType);
      const (stride, alignment) = reader.read(int, t.idxType);
      val = _rangeOf(t, low, high, stride, true, alignment);
    } else if _isRectangularDomain(val) {
      val = _readDomain(startList(reader), val);
    } else {
      _deserializeValue(val, reader, this);
    }
  }

  proc startRecord(reader, name: string) throws do return new _bareDeserializer(reader);
  proc startClass(reader, name: string) throws do return new _bareDeserializer(reader);
  proc startTuple(reader) throws do return new _bareDeserializer(reader);
  proc startArray(reader) throws do return new _bareDeserializer(reader);
  proc startList(reader) throws do return new _bareDeserializer(reader, reader.read(int));
  proc startMap(reader) throws do return startList(reader);
}

record _bareDeserializer {
  var reader;
  // The elements of a list, or the pairs of a map, that are still to come.
  var remaining: int;

  proc ref readElement(ref element): void throws {
    remaining -= 1;
    reader._readValue(element);
  }

  proc ref readElement(type eltType): eltType throws {
    remaining -= 1;
    return reader.read(eltType);
  }

  proc readField(name: string, ref field): void throws do reader._readValue(field);
  proc readField(name: string, type fieldType): fieldType throws do return reader.read(fieldType);
  proc ref readKey(ref key): void throws do readElement(key);
  proc ref readKey(type keyType): keyType throws do return readElement(keyType);
  proc readValue(ref value): void throws do reader._readValue(value);
  proc readValue(type valType): valType throws do return reader.read(valType);
  proc hasMore(): bool throws do return remaining > 0;
  proc startClass(reader, name: string) throws do return new _bareDeserializer(reader);
  proc startDim() throws {}
  proc endDim() throws {}
  proc endArray() throws {}
  proc endRecord() throws {}
  proc endClass() throws {}
  proc endTuple() throws {}
  proc endMap() throws do endList();

  proc endList() throws {
    if remaining != 0 then throw new BadFormatError("the size of a list or map is not the number of elements read");
  }
}

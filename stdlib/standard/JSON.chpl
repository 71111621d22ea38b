// Serializers for JSON. Records, classes and maps are objects; tuples, lists and arrays are arrays.

use IO;

private extern proc steeple_json_quote(const ref text: string, ref into: string);
private extern proc steeple_json_read_string(channel: c_ptr(void), ref into: string): int(32);
private extern proc steeple_json_skip_value(channel: c_ptr(void)): int(32);

type jsonWriter = fileWriter(serializerType=jsonSerializer, ?);
type jsonReader = fileReader(deserializerType=jsonDeserializer, ?);

proc toJson(const arg): string throws {
  const channel = _memoryWriter(precision=-1);
  defer _releaseChannel(channel);
  _defaultWriter(false, channel).withSerializer(jsonSerializer).write(arg);
  return _memoryText(channel, string);
}

proc fromJson(jsonString: string, type loadType): loadType throws do
  return fromJson(openStringReader(jsonString), loadType);

proc fromJson(reader: fileReader(?), type loadType): loadType throws do
  return reader.withDeserializer(jsonDeserializer).read(loadType);

// Writing

private proc isLocale(const x) param do return __primitive("type kind", x) == "record" && x.type == locale;

private proc writeQuoted(writer, text: string): void throws {
  var quoted: string;
  steeple_json_quote(text, quoted);
  writer.writeLiteral(quoted);
}

record jsonSerializer {
  proc ref serializeValue(writer, const val): void throws {
    param kind = __primitive("type kind", val);
    if kind == "string" then writeQuoted(writer, val);
    else if kind == "bytes" then writeQuoted(writer, val.decode());
    else if kind == "enum" || kind == "range" || isLocale(val) then writeQuoted(writer, val: string);
    else if kind == "real" then writer.writef("%er", val);
    else if kind == "imag" then writer.writef("%em", val);
    else if kind == "complex" then writer.writef("%ez", val);
    else if _isPlainValue(val) then _printValue(writer._channel.handle, val);
    else if kind == "nil" || kind == "nothing" then writer.writeLiteral("null");
    else if kind == "class" then _serializeClass(val, writer, this, "null");
    else if _isRectangularDomain(val) then writer.write(val.dims());
    else _serializeValue(val, writer, this);
  }

  proc startRecord(writer, name: string, size: int) throws do return startWriting(writer, "{");
  proc startClass(writer, name: string, size: int) throws do return startWriting(writer, "{");
  proc startTuple(writer, size: int) throws do return startWriting(writer, "[");
  proc startList(writer, size: int) throws do return startWriting(writer, "[");
  proc startMap(writer, size: int) throws do return startWriting(writer, "{");
  proc startArray(writer, size: int) throws do return new _jsonRowsSerializer(writer);
}

private proc startWriting(writer, opening: string) throws {
  writer.writeLiteral(opening);
  return new _jsonPartsSerializer(writer);
}

record _jsonPartsSerializer {
  var writer;
  var count: int;
  // A parent class's fields continue those of its child.
  var isParent: bool;

  proc ref separate(): void throws {
    if count > 0 then writer.writeLiteral(", ");
    count += 1;
  }

  proc ref writeElement(const element): void throws {
    separate();
    writer.write(element);
  }

  proc ref writeField(name: string, const field): void throws {
    writeElement(name);
    writer.writeLiteral(":");
    writer.write(field);
  }

  // A key that is not a string becomes one that holds its JSON.
  proc ref writeKey(const key): void throws {
    separate();
    writer.writeLiteral("\n  ");
    writeQuoted(writer, if key.type == string then key else toJson(key));
  }

  proc writeValue(const val): void throws {
    writer.writeLiteral(": ");
    writer.write(val);
  }

  proc ref startClass(writer, name: string, size: int) throws {
    count += size;
    return new _jsonPartsSerializer(writer, count - size, true);
  }

  proc endRecord() throws do writer.writeLiteral("}");
  proc endClass() throws { if !isParent then endRecord(); }
  proc endTuple() throws do writer.writeLiteral("]");
  proc endList() throws do writer.writeLiteral("]");
  proc endMap() throws do writer.writeLiteral("\n}");
}

// Nested arrays, with each row on a line of its own.
record _jsonRowsSerializer {
  var writer;
  var depth: int;
  var needsComma, followsRow: bool;

  proc ref startDim(size: int) throws {
    if needsComma then writer.writeLiteral(",");
    writer.writeLiteral(if depth == 0 then "[" else "\n" + " " * depth + "[");
    depth += 1;
    (needsComma, followsRow) = (false, false);
  }

  proc ref endDim() throws {
    depth -= 1;
    writer.writeLiteral(if followsRow then "\n" + " " * depth + "]" else "]");
    (needsComma, followsRow) = (true, true);
  }

  proc ref writeElement(const element): void throws {
    if needsComma then writer.writeLiteral(", ");
    needsComma = true;
    writer.write(element);
  }

  proc endArray() throws {}
}

// Reading

private proc readQuoted(reader): string throws {
  var text: string;
  _checkStatus(steeple_json_read_string(reader._channel.handle, text));
  return text;
}

private proc castQuoted(reader, type t): t throws {
  const text = readQuoted(reader);
  try {
    return text: t;
  } catch e: IllegalArgumentError {
    throw new BadFormatError("'" + text + "' is not a value of type " + t: string);
  }
}

record jsonDeserializer {
  proc ref deserializeType(reader, type readType): readType throws {
    if isNilableClassType(readType) then
      if reader.matchLiteral("null") then return nil;
    return _deserializeNew(readType, reader, this);
  }

  proc ref deserializeValue(reader, ref val): void throws {
    if _isText(val.type) then val = readQuoted(reader);
    else if isEnumValue(val) || isRangeValue(val) then val = castQuoted(reader, val.type);
    else if _isPlainValue(val.type) then reader._readPlain(val);
    else if _isRectangularDomain(val) then val = _readDomain(startList(reader), val);
    else _deserializeValue(val, reader, this);
  }

  proc startRecord(reader, name: string) throws do return startObject(reader);
  proc startClass(reader, name: string) throws do return startObject(reader);
  proc startTuple(reader) throws do return startReading(reader, "[", "]");
  proc startList(reader) throws do return startReading(reader, "[", "]");
  proc startMap(reader) throws do return startReading(reader, "{", "}");
  proc startArray(reader) throws do return new _jsonPartsDeserializer(reader, "]");
}

private proc startReading(reader, opening: string, closing: string) throws {
  reader.readLiteral(opening);
  return new _jsonPartsDeserializer(reader, closing);
}

record _jsonPartsDeserializer {
  var reader;
  var closing: string;
  var needsComma: bool;

  proc ref separate(): void throws {
    if needsComma then reader.readLiteral(",");
    needsComma = true;
  }

  proc ref readElement(ref element): void throws {
    separate();
    reader._readValue(element);
  }

  proc ref readElement(type eltType): eltType throws {
    separate();
    return reader.read(eltType);
  }

  proc ref readKey(type keyType): keyType throws {
    separate();
    const key = readQuoted(reader);
    if keyType == string then return key; else return fromJson(key, keyType);
  }

  proc ref readKey(ref key): void throws { key = readKey(key.type); }

  proc readValue(ref value): void throws {
    reader.readLiteral(":");
    reader._readValue(value);
  }

  proc readValue(type valType): valType throws {
    reader.readLiteral(":");
    return reader.read(valType);
  }

  proc hasMore(): bool throws do return !reader._isNext(closing);

  proc ref startDim() throws {
    separate();
    reader.readLiteral("[");
    needsComma = false;
  }

  proc ref endDim() throws {
    reader.readLiteral("]");
    needsComma = true;
  }

  proc endArray() throws {}
  proc endTuple() throws do reader.readLiteral(closing);
  proc endList() throws do reader.readLiteral(closing);
  proc endMap() throws do reader.readLiteral(closing);
}

private proc startObject(reader) throws {
  reader.readLiteral("{");
  return new _jsonObjectDeserializer(reader, reader.mark());
}

// Members may come in any order, and those that no field asks for are passed over. A mark holds the first of them.
record _jsonObjectDeserializer {
  var reader;
  var start: int;
  var isParent: bool;

  // Stops before the value of the next member with this name, or else before the closing brace.
  proc findOnward(name: string, wanted = true): bool throws {
    while !reader._isNext("}") {
      if reader.offset() != start then reader.readLiteral(",");
      const found = readQuoted(reader) == name && wanted;
      reader.readLiteral(":");
      if found then return true;
      _checkStatus(steeple_json_skip_value(reader._channel.handle));
    }
    return false;
  }

  proc find(name: string): void throws {
    if findOnward(name) then return;
    reader.revert();
    reader.mark();
    if !findOnward(name) then throw new IllegalArgumentError("the JSON object has no member '" + name + "'");
  }

  proc readField(name: string, ref field): void throws {
    find(name);
    reader._readValue(field);
  }

  proc readField(name: string, type fieldType): fieldType throws {
    find(name);
    return reader.read(fieldType);
  }

  proc startClass(reader, name: string) throws do return new _jsonObjectDeserializer(reader, start, true);
  proc endClass() throws { if !isParent then endRecord(); }

  proc endRecord() throws {
    findOnward("", wanted=false);
    reader.commit();
    reader.readLiteral("}");
  }
}

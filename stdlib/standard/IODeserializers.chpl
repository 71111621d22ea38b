// Reads what `defaultSerializer` writes; part of IO.

use IOReaders;

record defaultDeserializer {
  proc ref deserializeType(reader, type readType): readType throws {
    if _isPlainValue(readType) || isFilledInPlace(readType, reader, this) {
      var value: readType;
      deserializeValue(reader, value);
      return value;
    } else {
      return new readType(reader=reader, deserializer=this);
    }
  }

  proc ref deserializeValue(reader, ref val): void throws {
    if _isPlainValue(val.type) then reader._readPlain(val);
    else if __primitive("method resolves", val, "deserialize", reader, this) then val.deserialize(reader, this);
    else _deserializeParts(val, reader, this);
  }

  proc startRecord(reader, name: string) throws do return startParts(reader, "(", ")");
  proc startClass(reader, name: string) throws do return startParts(reader, "{", "}");
  proc startTuple(reader) throws do return startParts(reader, "(", ")");
  proc startList(reader) throws do return startParts(reader, "[", "]");
  proc startMap(reader) throws do return startParts(reader, "{", "}");
  proc startArray(reader) throws do return new _rowsDeserializer(reader);
}

// Whether a new value starts as the default one, for want of an initializer that reads.
private proc isFilledInPlace(type t, reader, ref deserializer) param {
  param kind = __primitive("type kind", t);
  if kind == "class" || !__primitive("is default initializable", t) {
    return false;
  } else {
    var value: t;
    return kind != "record" || !__primitive("method resolves", value, "init", reader, deserializer);
  }
}

private proc startParts(reader, opening: string, closing: string) throws {
  reader.readLiteral(opening);
  return new _partsDeserializer(reader, closing);
}

// Whatever is separated by commas.
record _partsDeserializer {
  var reader;
  // Empty for the fields of a parent class.
  var closing: string;

  // Each part takes the comma after it, which also suits `(1,)` and a parent's last field.
  proc readElement(ref element): void throws {
    reader._readValue(element);
    reader.matchLiteral(",");
  }

  proc readElement(type eltType): eltType throws {
    var element = reader.read(eltType);
    reader.matchLiteral(",");
    return element;
  }

  proc readName(name: string): void throws {
    reader.readLiteral(name);
    reader.readLiteral("=");
  }

  proc readField(name: string, ref field): void throws {
    readName(name);
    readElement(field);
  }

  proc readField(name: string, type fieldType): fieldType throws {
    readName(name);
    return readElement(fieldType);
  }

  proc readKey(ref key): void throws do reader._readValue(key);
  proc readKey(type keyType): keyType throws do return reader.read(keyType);

  proc readValue(ref value): void throws {
    reader.readLiteral(":");
    readElement(value);
  }

  proc readValue(type valType): valType throws {
    reader.readLiteral(":");
    return readElement(valType);
  }

  proc hasMore(): bool throws {
    reader.mark();
    defer reader.revert();
    return !reader.matchLiteral(closing);
  }

  proc startClass(reader, name: string) throws do return new _partsDeserializer(reader, "");
  proc finish(): void throws { if !closing.isEmpty() then reader.readLiteral(closing); }
  proc endRecord() throws do finish();
  proc endClass() throws do finish();
  proc endTuple() throws do finish();
  proc endList() throws do finish();
  proc endMap() throws do finish();
}

// An array, whose elements any white space separates.
record _rowsDeserializer {
  var reader;

  proc startDim() throws {}
  proc endDim() throws {}
  proc endArray() throws {}
  proc readElement(ref element): void throws do reader._readValue(element);
  proc readElement(type eltType): eltType throws do return reader.read(eltType);
}

proc _deserializeParts(ref x, reader, ref deserializer): void throws {
  param kind = __primitive("type kind", x.type);
  if kind == "tuple" {
    var parts = deserializer.startTuple(reader);
    for param i in 0..<x.size do parts.readElement(x(i));
    parts.endTuple();
  } else if kind == "array" {
    var rows = deserializer.startArray(reader);
    rows.startDim();
    for element in x do rows.readElement(element);
    rows.endDim();
    rows.endArray();
  } else if kind == "record" || (kind == "class" && !__primitive("is nilable", x.type)) {
    var parts = if kind == "record" then deserializer.startRecord(reader, x.type: string)
                else deserializer.startClass(reader, x.type: string);
    for param i in 0..<__primitive("field count", x.type) do
      if _isDataField(x, i) then
        parts.readField(__primitive("field name", x.type, i), __primitive("field value", x, i));
    if kind == "record" then parts.endRecord(); else parts.endClass();
  } else {
    __primitive("error", "reading a value of type '", x.type: string, "' is not supported");
  }
}

// A user's deserializer calls `deserialize` on whatever is not a scalar.

proc ref _tuple.deserialize(reader, ref deserializer): void throws do _deserializeParts(this, reader, deserializer);

proc ref (record).deserialize(reader, ref deserializer): void throws where deserializer.type != defaultDeserializer do
  _deserializeParts(this, reader, deserializer);

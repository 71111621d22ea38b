// Reads what `defaultSerializer` writes, and builds compound values for any deserializer; part of IO.

use IOReaders, OS;

record defaultDeserializer {
  proc ref deserializeType(reader, type readType): readType throws {
    if isNilableClassType(readType) then
      if reader.matchLiteral("nil") then return nil;
    return _deserializeNew(readType, reader, this);
  }

  proc ref deserializeValue(reader, ref val): void throws {
    if _isPlainValue(val.type) then reader._readPlain(val);
    else if isRangeValue(val) then val = readRange(reader, val.type);
    else if _isRectangularDomain(val) then val = _readDomain(startParts(reader, "{", "}"), val);
    else _deserializeValue(val, reader, this);
  }

  proc startRecord(reader, name: string) throws do return startParts(reader, "(", ")");
  proc startClass(reader, name: string) throws do return startParts(reader, "{", "}");
  proc startTuple(reader) throws do return startParts(reader, "(", ")");
  proc startList(reader) throws do return startParts(reader, "[", "]");
  proc startMap(reader) throws do return startParts(reader, "{", "}");
  proc startArray(reader) throws do return new _rowsDeserializer(reader);
}

private proc readRange(reader, type t): t throws {
  var low, high, alignment: t.idxType;
  if t.bounds == boundKind.both || t.bounds == boundKind.low then reader._readPlain(low);
  reader.readLiteral("..");
  if t.bounds == boundKind.both || t.bounds == boundKind.high then reader._readPlain(high);
  var stride = 1;
  if reader.matchLiteral(" by ", ignoreWhitespace=false) then reader._readPlain(stride);
  const isAligned = reader.matchLiteral(" align ", ignoreWhitespace=false);
  if isAligned then reader._readPlain(alignment);
  return _rangeOf(t, low, high, stride, isAligned, alignment);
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

  proc hasMore(): bool throws do return !reader._isNext(closing);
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

// What every deserializer shares

proc _isRectangularDomain(const ref x) param {
  if isDomainValue(x) then return x.isRectangular(); else return false;
}

// A domain of the same type as `model`, from a list of ranges.
proc _readDomain(in ranges, const ref model) throws {
  var dims = model.dims();
  for param d in 0..<model.rank do ranges.readElement(dims(d));
  ranges.endList();
  return {(...dims)};
}

// Stands for a value in questions about its type.
private proc specimen(type t) ref {
  var nowhere: c_ptr(t);
  return nowhere.deref();
}

// A new value, never nil. For want of an initializer that reads, it starts as the default one, or from its fields.
proc _deserializeNew(type t, reader, ref deserializer): t throws {
  type made = if isClassType(t) then t: class else t;
  if (isRecordType(t) || isClassType(t)) &&
     __primitive("method resolves", specimen(made), "init", reader, deserializer) {
    return new made(reader=reader, deserializer=deserializer);
  } else if !isClassType(t) && (!isRecordType(t) || isDefaultInitializableType(t)) {
    var value: t;
    deserializer.deserializeValue(reader, value);
    return value;
  } else if isRecordType(t) {
    var parts = deserializer.startRecord(reader, t: string);
    var value = fromFields(t, 0, parts);
    parts.endRecord();
    return value;
  } else {
    var object = new made();
    deserializer.deserializeValue(reader, object);
    return object;
  }
}

// The initializer's arguments gather in `fields`, since none can be declared before it is read.

private proc fromFields(type t, param i: int, ref parts): t throws {
  if _isDataField(specimen(t), i) then return fromFields(t, i + 1, parts, readField(t, i, parts));
  else return fromFields(t, i + 1, parts);
}

private proc fromFields(type t, param i: int, ref parts, in fields...): t throws {
  if i == __primitive("field count", t) then return new t((...fields));
  else if _isDataField(specimen(t), i) then return fromFields(t, i + 1, parts, (...fields), readField(t, i, parts));
  else return fromFields(t, i + 1, parts, (...fields));
}

private proc readField(type t, param i: int, ref parts) throws do
  return parts.readField(__primitive("field name", t, i), __primitive("field value", specimen(t), i).type);

proc _deserializeValue(ref x, reader, ref deserializer): void throws {
  if isNilableClassValue(x) then x = deserializer.deserializeType(reader, x.type);
  else if isClassValue(x) then __primitive("dispatch", "_deserializeObject", x.borrow(), reader, deserializer);
  else if __primitive("method resolves", x, "deserialize", reader, deserializer) then
    x.deserialize(reader, deserializer);
  else _deserializeParts(x, reader, deserializer);
}

proc _deserializeObject(in object, reader, ref deserializer): void throws {
  if __primitive("method resolves", object, "deserialize", reader, deserializer) then
    object.deserialize(reader, deserializer);
  else
    _deserializeParts(object, reader, deserializer);
}

proc _deserializeParts(ref x, reader, ref deserializer): void throws {
  param kind = __primitive("type kind", x.type);
  if kind == "tuple" {
    var parts = deserializer.startTuple(reader);
    for param i in 0..<x.size do parts.readElement(x(i));
    parts.endTuple();
  } else if _isIrregular(x) {
    deserializeIrregular(x, reader, deserializer);
  } else if kind == "array" {
    var rows = deserializer.startArray(reader);
    var position: x.rank*x.idxType;
    deserializeDimension(rows, x, position, 0);
    rows.endArray();
  } else if kind == "record" || kind == "class" {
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

// The default format shows a domain in braces, and of an array only the elements.
private proc deserializeIrregular(ref x, reader, ref deserializer): void throws {
  param isDefault = deserializer.type == defaultDeserializer;
  if x.isSparse() {
    __primitive("error", "reading a sparse domain or array is not supported");
  } else if isDomainValue(x) {
    var parts = if isDefault then deserializer.startMap(reader) else deserializer.startList(reader);
    x.clear();
    while parts.hasMore() do x.add(parts.readElement(x.idxType));
    parts.endList();
  } else if isDefault {
    for element in x do reader._readValue(element);
  } else {
    var parts = deserializer.startMap(reader);
    while parts.hasMore() {
      const key = parts.readKey(x.domain.idxType);
      if !x.domain.contains(key) then throw new BadFormatError("the array has no index " + key: string);
      parts.readValue(x[key]);
    }
    parts.endMap();
  }
}

private proc deserializeDimension(ref rows, ref array: [], ref position, param d: int): void throws {
  rows.startDim();
  for i in array.domain.dim(d) {
    position(d) = i;
    if d == array.rank - 1 then rows.readElement(array[(...position)]);
    else deserializeDimension(rows, array, position, d + 1);
  }
  rows.endDim();
}

// A user's deserializer calls `deserialize` on whatever is not a scalar.

proc ref _tuple.deserialize(reader, ref deserializer): void throws do _deserializeParts(this, reader, deserializer);

proc ref (record).deserialize(reader, ref deserializer): void throws where deserializer.type != defaultDeserializer do
  _deserializeParts(this, reader, deserializer);

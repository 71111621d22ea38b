// The default format of compound values, and how a value with no `serialize` method is taken apart.

record defaultSerializer {
  proc ref serializeValue(writer, const val): void throws {
    param kind = __primitive("type kind", val);
    if _isPlainValue(val) then _printValue(writer._channel.handle, val);
    else if kind == "nil" then writer.writeLiteral("nil");
    else if kind == "function" then writer.writeLiteral(val: string);
    else if kind == "nothing" then return;
    else if kind == "pointer" then writer.writef("0x%xu", val: uint);
    else if kind == "class" then _serializeClass(val, writer, this, "nil");
    else _serializeValue(val, writer, this);
  }

  proc startRecord(writer, name: string, size: int) throws do return startParts(writer, "(");
  proc startClass(writer, name: string, size: int) throws do return startParts(writer, "{");
  proc startTuple(writer, size: int) throws do return startParts(writer, "(");
  proc startList(writer, size: int) throws do return startParts(writer, "[");
  proc startMap(writer, size: int) throws do return startParts(writer, "{");
  proc startArray(writer, size: int) throws do return new _rowsSerializer(writer);
}

private proc startParts(writer, opening: string) {
  _printValue(writer._channel.handle, opening);
  return new _partsSerializer(writer);
}

// Whatever is separated by commas.
record _partsSerializer {
  var writer;
  var count: int;
  // A parent class's fields continue those of its child.
  var isParent: bool;

  proc punctuate(text: string) do _printValue(writer._channel.handle, text);

  proc ref separate() {
    if count > 0 then punctuate(", ");
    count += 1;
  }

  proc ref writeElement(const element): void throws {
    separate();
    writer._writeValue(element);
  }

  proc ref writeField(name: string, const field): void throws {
    separate();
    punctuate(name);
    punctuate(" = ");
    writer._writeValue(field);
  }

  proc ref writeKey(const key): void throws do writeElement(key);

  proc writeValue(const val): void throws {
    punctuate(": ");
    writer._writeValue(val);
  }

  proc ref startClass(writer, name: string, size: int) throws {
    count += size;
    return new _partsSerializer(writer, count - size, true);
  }

  proc endRecord() throws do punctuate(")");
  proc endClass() throws { if !isParent then punctuate("}"); }
  proc endTuple() throws do punctuate(if count == 1 then ",)" else ")");
  proc endList() throws do punctuate("]");
  proc endMap() throws do punctuate("}");
}

// An array: spaces within a row, and a newline for each dimension that has ended.
record _rowsSerializer {
  var writer;
  var hasStarted: bool;
  var endedDimensions: int;

  proc startDim(size: int) throws {}
  proc ref endDim() throws { endedDimensions += 1; }
  proc endArray() throws {}

  proc ref writeElement(const element): void throws {
    if hasStarted {
      if endedDimensions == 0 then _printValue(writer._channel.handle, " ");
      for 1..endedDimensions do _printValue(writer._channel.handle, "\n");
    }
    hasStarted = true;
    endedDimensions = 0;
    writer._writeValue(element);
  }
}

proc _serializeClass(const object, writer, ref serializer, nilText: string): void throws {
  if __primitive("is nilable", object.type) {
    if object == nil then writer.writeLiteral(nilText);
    else __primitive("dispatch", "_serializeValue", object!, writer, serializer);
  } else {
    __primitive("dispatch", "_serializeValue", object.borrow(), writer, serializer);
  }
}

proc _serializeValue(const x, writer, ref serializer): void throws {
  if serializer.type != defaultSerializer && _isIrregular(x) then serializeIrregular(x, writer, serializer);
  else if __primitive("method resolves", x, "serialize", writer, serializer) then x.serialize(writer, serializer);
  else _serializeParts(x, writer, serializer);
}

proc _isIrregular(const x) param {
  param kind = __primitive("type kind", x);
  if kind == "domain" || kind == "array" then return !x.isRectangular(); else return false;
}

// An associative or sparse domain is a list of indices, and an array over one is a map.
private proc serializeIrregular(const x, writer, ref serializer): void throws {
  if isDomainValue(x) {
    var parts = serializer.startList(writer, x.size);
    for i in x do parts.writeElement(i);
    parts.endList();
  } else {
    var parts = serializer.startMap(writer, x.size);
    for i in x.domain {
      parts.writeKey(i);
      parts.writeValue(x[i]);
    }
    parts.endMap();
  }
}

// Whether a field is part of the value, as text shows it.
proc _isDataField(const x, param i: int) param {
  param name = __primitive("field name", x.type, i);
  if __primitive("field is static", x.type, i) then return false;
  else if __primitive("type kind", __primitive("field value", x, i)) == "nothing" then return false;
  else if __primitive("type kind", x) != "class" then return true;
  else return name != "_classId" && name != "_locale" && name != "_sharers";
}

proc _serializeParts(const x, writer, ref serializer): void throws {
  param kind = __primitive("type kind", x);
  if kind == "tuple" {
    var parts = serializer.startTuple(writer, x.size);
    for param i in 0..<x.size do parts.writeElement(x(i));
    parts.endTuple();
  } else if kind == "iterator" {
    if serializer.type == defaultSerializer {
      var rows = new _rowsSerializer(writer);
      for element in x do rows.writeElement(element);
    } else {
      const elements = x;
      writer._writeValue(elements);
    }
  } else if kind == "record" || kind == "class" {
    param fields = __primitive("field count", x.type);
    var size = 0;
    for param i in 0..<fields do if _isDataField(x, i) then size += 1;
    var parts = if kind == "record" then serializer.startRecord(writer, x.type: string, size)
                else serializer.startClass(writer, x.type: string, size);
    for param i in 0..<fields do
      if _isDataField(x, i) then
        parts.writeField(__primitive("field name", x.type, i), __primitive("field value", x, i));
    if kind == "record" then parts.endRecord(); else parts.endClass();
  } else {
    __primitive("error", "a value of type '", x.type: string, "' cannot be written");
  }
}

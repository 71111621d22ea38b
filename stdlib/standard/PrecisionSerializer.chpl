// The default format, but with a fixed number of decimals and a least width for numbers.

use IO;

record precisionSerializer {
  var precision = 15;
  var padding = 0;
  forwarding var _default: defaultSerializer;

  proc ref serializeValue(writer, const val): void throws {
    param kind = __primitive("type kind", val);
    if kind == "real" then writer.writef("%*.*dr", padding, precision, val);
    else if kind == "imag" then writer.writef("%*.*dm", padding, precision, val);
    else if kind == "complex" then writer.writef("%*.*dz", padding, precision, val);
    else if kind == "int" || kind == "uint" then writer.writef("%*n", padding, val);
    else if kind == "class" then _serializeClass(val, writer, this, "nil");
    else if _isPlainValue(val) || kind == "nil" || kind == "nothing" || kind == "pointer" || kind == "function" then
      _default.serializeValue(writer, val);
    else if kind == "range" || kind == "domain" then writer.withSerializer(_default).write(val);
    else _serializeValue(val, writer, this);
  }
}

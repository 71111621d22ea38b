// Casts to and from `string` and `bytes`.

private extern proc steeple_text_parse(buffer: c_ptr(uint(8)), size: int, code: int, into: c_ptr(void)): bool;
private extern proc steeple_text_from_integer(bits: uint, signed: bool, into: c_ptr(void));

// How the runtime names a bool or numeric type; negative for any other.
proc _scalarCode(type t) param: int {
  param kind = __primitive("type kind", t);
  param family = if kind == "int" then 1 else if kind == "uint" then 2 else if kind == "real" then 3
                 else if kind == "imag" then 4 else if kind == "complex" then 5 else 0;
  if family > 0 then return 256 * family + __primitive("bits", t);
  else return if kind == "bool" then 0 else -1;
}

proc _isParsable(type t) param do return _scalarCode(t) >= 0 || __primitive("type kind", t) == "enum";

inline proc _enumName(value): string do return _constantName(value.type, __primitive("ordinal", value));

proc _constantName(type t, ordinal: int): string {
  for param i in 0..<_constantCount(t) do
    if ordinal == i then return __primitive("enum name", t, i);
  return "";
}

// Whether the text is a value of that type. An enum's constant may be qualified.
proc _parseText(const ref text, ref value): bool {
  type t = value.type;
  if _scalarCode(t) >= 0 {
    return steeple_text_parse(text._bytes, text._size, _scalarCode(t), __primitive("address", value));
  } else {
    for param i in 0..<_constantCount(t) {
      param name = __primitive("enum name", t, i);
      if _textCompare(text, name) == 0 || _textCompare(text, t: string + "." + name) == 0 {
        value = __primitive("from ordinal", t, i);
        return true;
      }
    }
    return false;
  }
}

// The range of type `t` with these parts, of which it takes the bounds that it has.
proc _rangeOf(type t, low, high, stride: int, isAligned: bool, alignment): t throws {
  if stride == 0 then throw new IllegalArgumentError("a range cannot have a stride of 0");
  const whole = if t.bounds == boundKind.both then low..high else if t.bounds == boundKind.low then low..
                else if t.bounds == boundKind.high then ..high else ..;
  return if isAligned then (whole by stride align alignment).tryCast(t) else (whole by stride).tryCast(t);
}

operator :(x: string, type t): t throws where isRangeType(t) {
  const (unaligned, alignWord, alignment) = x.partition("align");
  const (bounds, byWord, stride) = unaligned.partition(" by ");
  const (low, dots, high) = bounds.strip().partition("..");
  param hasLow = t.bounds == boundKind.both || t.bounds == boundKind.low;
  param hasHigh = t.bounds == boundKind.both || t.bounds == boundKind.high;
  if dots.isEmpty() || low.isEmpty() == hasLow || high.isEmpty() == hasHigh then
    throw new IllegalArgumentError("bad cast from string '" + x + "' to " + t: string);
  var ends: 3*t.idxType;
  if hasLow then ends(0) = low: t.idxType;
  if hasHigh then ends(1) = high: t.idxType;
  if !alignWord.isEmpty() then ends(2) = alignment.strip(): t.idxType;
  return _rangeOf(t, ends(0), ends(1), if byWord.isEmpty() then 1 else stride: int, !alignWord.isEmpty(), ends(2));
}

private proc parsed(const ref text, type t): t throws {
  var value: t;
  if !_parseText(text, value) {
    param source = text.type: string;
    param target = if _scalarCode(t) >= 0 then t: string else "enum '" + t: string + "'";
    throw new IllegalArgumentError(if text._size == 0 then "bad cast from empty " + source + " to " + target
                                   else _concatenate("bad cast from " + source + " '", text, "' to " + target));
  }
  return value;
}

operator :(x: string, type t): t throws where _isParsable(t) do return parsed(x, t);
operator :(x: bytes, type t): t throws where _isParsable(t) do return parsed(x, t);

// Unlike `writeln`, a cast keeps six-digit reals in decimal, as this precision does.
private proc printed(const x, type t): t where isIntegralValue(x) {
  var digits: t;
  steeple_text_from_integer(x: uint, isIntValue(x), __primitive("address", digits));
  return digits;
}

private proc printed(const x, type t): t where !isIntegralValue(x) {
  const channel = _memoryWriter(precision=if _isPlainValue(x) then 6 else -1);
  try! _printValue(channel, x);
  return _takeText(channel, t);
}

operator :(const x, type t: string): string {
  if __primitive("type kind", x) == "bytes" then
    __primitive("error", "bytes cannot be cast to string; use decode()");
  return printed(x, string);
}

operator :(const x, type t: bytes): bytes do return printed(x, bytes);

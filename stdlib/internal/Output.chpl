// `write` and its kin. A statement of strings, bools, integers and reals is one runtime call. Any other makes one for
// each scalar or string, and is checked once, at its end.

private extern proc steeple_stdout_begin(): c_ptr(void);
private extern proc steeple_stdout_end(newline: bool, site: uint(32));
private extern proc steeple_stdout_write(arguments: c_ptr(void), count: int, newline: bool, site: uint(32));
private extern proc steeple_write_bool(channel: c_ptr(void), value: bool);
private extern proc steeple_write_int(channel: c_ptr(void), value: int);
private extern proc steeple_write_uint(channel: c_ptr(void), value: uint);
private extern proc steeple_write_real(channel: c_ptr(void), value: real);
private extern proc steeple_write_imag(channel: c_ptr(void), value: real);
private extern proc steeple_write_complex(channel: c_ptr(void), re: real, im: real);
private extern proc steeple_write_text(channel: c_ptr(void), buffer: c_ptr(uint(8)), size: int);
private extern proc steeple_memory_text(channel: c_ptr(void), unicode: bool, into: c_ptr(void));
private extern proc steeple_warning(buffer: c_ptr(uint(8)), size: int, site: uint(32));
private extern proc steeple_exit_program(status: int);

extern "steeple_memory_writer" proc _memoryWriter(precision: int): c_ptr(void);

// The types that the runtime reads and writes itself.
proc _isPlainValue(type t) param do return _isText(t) || _isParsable(t);

// Asking for an iterator's `.type` would run it.
proc _isPlainValue(const x) param do return __primitive("type kind", x) != "iterator" && _isPlainValue(x.type);

proc _printValue(channel: c_ptr(void), const x): void where _isPlainValue(x) {
  param kind = __primitive("type kind", x.type);
  if _isText(x.type) then steeple_write_text(channel, x._bytes, x._size);
  else if kind == "int" then steeple_write_int(channel, x);
  else if kind == "real" then steeple_write_real(channel, x);
  else if kind == "uint" then steeple_write_uint(channel, x);
  else if kind == "bool" then steeple_write_bool(channel, x);
  else if kind == "imag" then steeple_write_imag(channel, x: real);
  else if kind == "complex" then steeple_write_complex(channel, x.re, x.im);
  else _printValue(channel, _enumName(x));
}

proc _printValue(channel: c_ptr(void), const x): void throws where !_isPlainValue(x) {
  _defaultWriter(false, channel)._writeValue(x);
}

// Kernels can print these too.
private proc areSimple(const ref args) param {
  for param i in 0..<args.size {
    param kind = __primitive("type kind", args(i));
    if kind != "string" && kind != "bool" && kind != "int" && kind != "uint" && kind != "real" then return false;
  }
  return true;
}

// The runtime's `Argument`.
private inline proc packed(const x): (uint, int) {
  param kind = __primitive("type kind", x);
  if kind == "string" then return (x._bytes: uint, x._size);
  else if kind == "int" then return (x: uint, -1);
  else if kind == "uint" then return (x: uint, -2);
  else if kind == "real" then return (__primitive("bitcast", uint, x: real), -3);
  else return (x: uint, -4);
}

// These three repeat a loop so that each new list of argument types instantiates one procedure, not two.

proc write(const args...): void {
  if areSimple(args) && __primitive("in kernel") {
    __primitive("print", (...args));
  } else if areSimple(args) {
    var all: args.size*(uint, int);
    for param i in 0..<args.size do all(i) = packed(args(i));
    steeple_stdout_write(__primitive("address", all): c_ptr(void), args.size, false, __primitive("site"));
  } else {
    const channel = steeple_stdout_begin();
    for param i in 0..<args.size do try! _printValue(channel, args(i));
    steeple_stdout_end(false, __primitive("site"));
  }
}

proc writeln(const args...): void {
  if areSimple(args) && __primitive("in kernel") {
    __primitive("print", (...args), "\n");
  } else if areSimple(args) {
    var all: args.size*(uint, int);
    for param i in 0..<args.size do all(i) = packed(args(i));
    steeple_stdout_write(__primitive("address", all): c_ptr(void), args.size, true, __primitive("site"));
  } else {
    const channel = steeple_stdout_begin();
    for param i in 0..<args.size do try! _printValue(channel, args(i));
    steeple_stdout_end(true, __primitive("site"));
  }
}

proc writef(const fmt, const args...): void where _isText(fmt.type) {
  const channel = steeple_stdout_begin();
  _setFormat(channel, fmt._bytes, fmt._size);
  for param i in 0..<args.size do try! _printValue(channel, args(i));
  steeple_stdout_end(false, __primitive("site"));
}

// `sep` goes between the values, and can only be given by name.
proc write(const args..., sep: ?s = none): void where s == string do write(separated(sep, (...args)));
proc writeln(const args..., sep: ?s = none): void where s == string do writeln(separated(sep, (...args)));

private proc separated(sep: string, const args...): string {
  var text = _concatenate(args(0));
  for param i in 1..<args.size do text += _concatenate(sep, args(i));
  return text;
}

proc write(): void {}
proc writeln(): void do write("\n");

proc writef(const fmt): void where _isText(fmt.type) {
  _setFormat(steeple_stdout_begin(), fmt._bytes, fmt._size);
  steeple_stdout_end(false, __primitive("site"));
}

proc _memoryText(channel: c_ptr(void), type t): t {
  var text: t;
  steeple_memory_text(channel, t == string, __primitive("address", text));
  return text;
}

// Closes a memory writer and returns what it holds.
proc _takeText(channel: c_ptr(void), type t): t {
  defer _releaseChannel(channel);
  return _memoryText(channel, t);
}

proc _concatenate(const args...): string {
  const channel = _memoryWriter(precision=-1);
  for param i in 0..<args.size do try! _printValue(channel, args(i));
  return _takeText(channel, string);
}

proc _concatenate(): string do return "";

proc _formatted(const fmt, const args...) throws {
  const channel = _memoryWriter(precision=-1);
  _setFormat(channel, fmt._bytes, fmt._size);
  for param i in 0..<args.size do try! _printValue(channel, args(i));
  return finishFormatted(channel, fmt.type);
}

proc _formatted(const fmt) throws {
  const channel = _memoryWriter(precision=-1);
  _setFormat(channel, fmt._bytes, fmt._size);
  return finishFormatted(channel, fmt.type);
}

private proc finishFormatted(channel: c_ptr(void), type t): t throws {
  const status = _finishWrite(channel, false);
  var text = _takeText(channel, t);
  _checkWritten(status);
  return text;
}

proc warning(const args...): void {
  const text = _concatenate((...args));
  steeple_warning(text._bytes, text._size, __primitive("site"));
}

proc exit(status: int = 0): void do steeple_exit_program(status);

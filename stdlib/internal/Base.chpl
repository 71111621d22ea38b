// The root class, diagnostics, and the operations on scalars, enums and tuples that the checker leaves to the library.

class RootClass {
  var _classId, _locale: int(32);
  var _sharers: int;

  proc _className(): string do return __primitive("class name", this);
}

enum iterKind { leader, follower, standalone }

// Diagnostics

pragma "function terminates program"
inline proc halt() {
  __primitive("halt", "halt reached");
}

pragma "function terminates program"
inline proc halt(args...) {
  _fail("halt reached - ", (...args));
}

inline proc assert(test: bool) {
  if !test then __primitive("halt", "assert failed");
}

inline proc assert(test: bool, args...) {
  if !test then _fail("assert failed - ", (...args));
}

// Scalars and strings go to the primitive as they are, which a kernel can do too.
pragma "function terminates program"
inline proc _fail(param prefix: string, args...) {
  if _arePieces(args) then __primitive("halt", prefix, (...args));
  else __primitive("halt", prefix, _concatenate((...args)));
}

proc _arePieces(args) param {
  for param i in 0..<args.size {
    param kind = __primitive("type kind", args(i).type);
    if kind != "string" && kind != "int" && kind != "uint" && kind != "real" && kind != "bool" then return false;
  }
  return true;
}

proc compilerError(param msg: string...) {
  __primitive("error", (...msg));
}

proc compilerError(param msg: string..., param errorDepth: int) {
  __primitive("error", (...msg));
}

proc compilerWarning(param msg: string...) {
  __primitive("warning", (...msg));
}

proc compilerWarning(param msg: string..., param errorDepth: int) {
  __primitive("warning", (...msg));
}

proc compilerAssert(param test: bool) {
  if !test then __primitive("error", "assert failed");
}

proc compilerAssert(param test: bool, param errorDepth: int) {
  if !test then __primitive("error", "assert failed");
}

proc compilerAssert(param test: bool, param msg: string...) {
  if !test then __primitive("error", "assert failed - ", (...msg));
}

proc compilerAssert(param test: bool, param msg: string..., param errorDepth: int) {
  if !test then __primitive("error", "assert failed - ", (...msg));
}

// The lesser and greater of values. The result has the type of the operands' sum, so that a param narrows to fit the
// other operand just as it does in arithmetic.

inline proc min(x: numeric, y: numeric) {
  if x.type == y.type {
    return __primitive("min", x, y);
  } else {
    type t = (x + y).type;
    if isUintType(t) && (isIntType(x.type) || isIntType(y.type)) then
      return if x < y then x: int(numBits(t)) else y: int(numBits(t));
    else
      return __primitive("min", x: t, y: t);
  }
}

inline proc max(x: numeric, y: numeric) {
  if x.type == y.type {
    return __primitive("max", x, y);
  } else {
    type t = (x + y).type;
    if isUintType(t) then return if x > y then x: t else y: t;
    else return __primitive("max", x: t, y: t);
  }
}

inline proc min(x: numeric, param y: numeric) where y >= 0 || !isUintType(x.type) {
  type t = (x + y).type;
  return __primitive("min", x: t, y: t);
}

inline proc max(x: numeric, param y: numeric) where y >= 0 || !isUintType(x.type) {
  type t = (x + y).type;
  return __primitive("max", x: t, y: t);
}

inline proc min(param x: numeric, y: numeric) where x >= 0 || !isUintType(y.type) {
  type t = (x + y).type;
  return __primitive("min", x: t, y: t);
}

inline proc max(param x: numeric, y: numeric) where x >= 0 || !isUintType(y.type) {
  type t = (x + y).type;
  return __primitive("max", x: t, y: t);
}

proc min(param x: numeric, param y: numeric) param {
  type t = (x + y).type;
  if x < y then return x: t; else return y: t;
}

proc max(param x: numeric, param y: numeric) param {
  type t = (x + y).type;
  if x > y then return x: t; else return y: t;
}

inline proc min(x, y) where _compareWhole(x.type, y.type) do return if y < x then y else x;
inline proc max(x, y) where _compareWhole(x.type, y.type) do return if x < y then y else x;

inline proc min(x, y, z, rest...) do return min(min(x, y), z, (...rest));
inline proc max(x, y, z, rest...) do return max(max(x, y), z, (...rest));
inline proc min(x, y, z) do return min(min(x, y), z);
inline proc max(x, y, z) do return max(max(x, y), z);

proc min(param x: numeric, param y: numeric, param z: numeric) param do return min(min(x, y), z);
proc max(param x: numeric, param y: numeric, param z: numeric) param do return max(max(x, y), z);

// Numbers have their own overloads, and collections promote those.
proc _compareWhole(type a, type b) param {
  return !(isNumericType(a) && isNumericType(b)) && !_promotes(a) && !_promotes(b);
}

proc _promotes(type t) param {
  param kind = __primitive("type kind", t);
  return kind == "array" || kind == "iterator" || kind == "range" || kind == "domain";
}

// The least and greatest value of a type.

proc min(type t) param where !isTupleType(t) && !isComplexType(t) {
  if isBoolType(t) then return false;
  else if isUintType(t) then return 0: t;
  else if isIntType(t) then return (-(max(t): int) - 1): t;
  else if isEnumType(t) then return __primitive("from ordinal", t, 0);
  else return (-(max(t): real)): t;
}

proc max(type t) param where !isTupleType(t) && !isComplexType(t) {
  if isBoolType(t) then return true;
  else if isIntType(t) then return (0x7fffffffffffffff >> (64 - numBits(t))): t;
  else if isUintType(t) then return (0xffffffffffffffff >> (64 - numBits(t))): t;
  else if isEnumType(t) then return __primitive("from ordinal", t, _constantCount(t) - 1);
  else if !isFloatType(t) then __primitive("error", "'", t: string, "' has no least or greatest value");
  else if numBits(t) == 32 then return 3.4028234663852886e38: t;
  else return 1.7976931348623157e308: t;
}

proc min(type t) where isComplexType(t) do return (min(real(t.width / 2)), min(real(t.width / 2))): t;
proc max(type t) where isComplexType(t) do return (max(real(t.width / 2)), max(real(t.width / 2))): t;

proc min(type t) where isTupleType(t) {
  var result: t;
  for param i in 0..<result.size do result(i) = min(result(i).type);
  return result;
}

proc max(type t) where isTupleType(t) {
  var result: t;
  for param i in 0..<result.size do result(i) = max(result(i).type);
  return result;
}

// Powers

inline operator **(a: numeric, b: numeric) {
  return _power((a * b).type, a, b);
}

inline operator **(param a: numeric, b: numeric) {
  return _power((a * b).type, a, b);
}

// The checker folds the powers of other params.
inline operator **(param a: numeric, param b: numeric) do return _power((a * b).type, a, b);

inline operator **(a: numeric, param b: numeric) {
  type t = (a * b).type;
  if isImagType(a.type) || isImagType(b.type) {
    return _power(t, a, b);
  } else if b == 2 {
    return a: t * a: t;
  } else if isIntegralType(b.type) && b >= 0 && b <= 8 {
    return _smallPower(a: t, b: int);
  } else {
    return _power(t, a, b);
  }
}

inline proc _smallPower(x, param n: int) {
  if n == 0 then return 1: x.type;
  else if n == 1 then return x;
  else if n % 2 == 0 then return _smallPower(x * x, n / 2);
  else return _smallPower(x * x, n / 2) * x;
}

inline proc _power(type t, a, b) {
  if isIntegralType(t) then return _integerPower(a: t, b);
  else if isRealType(t) && !isImagType(a.type) then return __primitive("math", "pow", t, a: t, b: t);
  else if isComplexType(t) then return _complexPower(a: t, b);
  else return _complexPower(a: complex(2 * numBits(t)), b);
}

proc _integerPower(base, exponent) {
  type t = base.type;
  if isIntType(exponent.type) && exponent < 0 {
    if base == 0 then __primitive("halt", "halt reached - cannot compute ", base, " ** ", exponent);
    if base == 1 || (isIntType(t) && base: int == -1) then return if exponent % 2 == 0 then 1: t else base;
    return 0: t;
  }
  return _powerBySquaring(base, exponent: uint);
}

proc _powerBySquaring(in base, in exponent: uint) {
  var result = 1: base.type;
  while exponent != 0 {
    if (exponent & 1) != 0 then result *= base;
    exponent >>= 1;
    if exponent != 0 then base *= base;
  }
  return result;
}

// Casts

inline proc integral.safeCast(type t) where isIntegralType(t) || isBoolType(t) {
  if __primitive("checks", "cast") {
    param from = this.type: string;
    param to = t: string;
    if isBoolType(t) {
      if this != 0 && this != 1 then
        __primitive("halt", "halt reached - casting ", from, " with a value other than 0 or 1 to bool");
    } else {
      if isIntType(this.type) && isUintType(t) && this < 0 then
        __primitive("halt", "halt reached - casting ", from, " less than 0 to ", to);
      if isIntType(this.type) && isIntType(t) && this: int < min(t): int then
        __primitive("halt", "halt reached - casting ", from, " with a value less than the minimum of ", to, " to ", to);
      if this > 0 && this: uint > max(t): uint then
        __primitive("halt", "halt reached - casting ", from, " with a value greater than the maximum of ", to, " to ",
                    to);
    }
  }
  return this: t;
}

inline proc bool.safeCast(type t) where isIntegralType(t) || isBoolType(t) do return this: t;

// Enums

// Not `t.size`, which may be one of the constants.
proc _constantCount(type t) param do return __primitive("field count", t);

proc type enum.first param do return __primitive("from ordinal", this, 0);
proc type enum.last param do return __primitive("from ordinal", this, _constantCount(this) - 1);

inline proc chpl__enumToOrder(e: enum): int do return __primitive("ordinal", e);
proc chpl__enumToOrder(param e: enum) param do return __primitive("ordinal", e);
inline proc chpl__orderToEnum(i: integral, type t) do return __primitive("from ordinal", t, i: int);
proc chpl__orderToEnum(param i: integral, type t) param do return __primitive("from ordinal", t, i: int);

// Tuples

inline proc _tuple.indices do return 0..<this.size;

// A tuple as it is; anything else repeated `count` times.
inline proc _spread(param count: int, x) {
  if isTupleType(x.type) {
    if x.size != count then __primitive("error", "expected ", count: string, " values, one for each dimension");
    return x;
  } else {
    var result: count*x.type;
    for param i in 0..<count do result(i) = x;
    return result;
  }
}

// The sole component of a 1-tuple; any other tuple as it is.
inline proc _unwrap(x: _tuple) {
  if x.size == 1 then return x(0); else return x;
}

// The bits of a real as an unsigned integer of its width, and the reverse.
inline proc numeric.transmute(type t): t {
  if !(isRealType(this.type) && isUintType(t) || isUintType(this.type) && isRealType(t)) ||
     numBits(t) != numBits(this.type) then
    __primitive("error", "cannot transmute a '", this.type: string, "' to a '", t: string, "'");
  return __primitive("bitcast", t, this);
}

// Which run-time checks the program is compiled with.
proc boundsChecking param do return __primitive("checks", "bounds");
proc castChecking param do return __primitive("checks", "cast");

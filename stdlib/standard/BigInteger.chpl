// Integers of any size: the type, its conversions and its queries.

public use BigIntegerArithmetic, BigIntegerNumberTheory, BigIntegerOperators;
import Math.ldExp, OS.BadFormatError;

private extern proc steeple_bigint_free(x: c_ptr(void));
private extern proc steeple_bigint_copy(ref result: c_ptr(void), x: c_ptr(void));
private extern proc steeple_bigint_from_int(ref result: c_ptr(void), value: int);
private extern proc steeple_bigint_from_uint(ref result: c_ptr(void), value: uint);
private extern proc steeple_bigint_parse(ref result: c_ptr(void), text: c_ptr(uint(8)), size: int, base: int): bool;
private extern proc steeple_bigint_format(x: c_ptr(void), base: int): c_ptr(uint(8));
private extern proc steeple_bigint_compare(x: c_ptr(void), y: c_ptr(void)): int;
private extern proc steeple_bigint_compare_magnitudes(x: c_ptr(void), y: c_ptr(void)): int;
private extern proc steeple_bigint_bit(x: c_ptr(void), position: uint): bool;
private extern proc steeple_bigint_trailing_zeros(x: c_ptr(void)): uint;
private extern proc steeple_bigint_word(x: c_ptr(void), position: int): uint;
private extern proc steeple_bigint_bit_length(x: c_ptr(void)): int;
private extern proc steeple_bigint_digit_count(x: c_ptr(void), base: int): int;

record bigint: serializable, hashable {
  // The runtime's number, which this owns. Nil is zero.
  var _number: c_ptr(void);

  proc init() {}

  proc init(const ref x: bigint) {
    init this;
    this.set(x);
  }

  proc init(x: integral) {
    init this;
    this.set(x);
  }

  proc init(x: string, base: int = 0) throws {
    init this;
    if !steeple_bigint_parse(_number, x._bytes, x._size, base) then
      throw new BadFormatError("Error initializing big integer");
  }

  proc init=(const ref x: bigint) do this.init(x);
  proc init=(x: integral) do this.init(x);
  proc deinit() do steeple_bigint_free(_number);

  operator =(ref lhs: bigint, const ref rhs: bigint) do lhs.set(rhs);
  operator =(ref lhs: bigint, rhs: integral) do lhs.set(rhs);
  operator <=>(ref a: bigint, ref b: bigint) do a.swap(b);

  proc serialize(writer, ref serializer) throws do writer.write(this.getStr());
  proc ref deserialize(reader, ref deserializer) throws { this = new bigint(reader.read(string)); }

  proc hash(): uint {
    var result = (this > 0): uint;
    for (word, i) in zip(words(this), 1..) do result = _combineHashes(word.hash(), result, i);
    return result;
  }
}

// These three see the magnitude.
proc bigint._bitLength: int do return steeple_bigint_bit_length(_number);
private proc lowWord(const ref x: bigint): uint do return steeple_bigint_word(x._number, 0);

private iter words(const ref x: bigint): uint {
  for i in 0..<(x._bitLength + 63) / 64 do yield steeple_bigint_word(x._number, i);
}

// An argument that counts something. The check is never left out, since the runtime relies on it.
proc _bigintCount(n: integral): uint {
  if isIntType(n.type) && n < 0 then halt("a bigint operation was given the negative count ", n);
  return n: uint;
}

// Assignment

proc ref bigint.set(const ref x: bigint) do steeple_bigint_copy(_number, x._number);
proc ref bigint.swap(ref x: bigint) do _number <=> x._number;

proc ref bigint.set(x: integral) {
  if isIntType(x.type) then steeple_bigint_from_int(_number, x); else steeple_bigint_from_uint(_number, x);
}

// Rounds toward zero.
proc ref bigint.set(x: real) {
  if !isFinite(x) then halt("a bigint cannot hold ", x);
  const bits = __primitive("bitcast", int, x), exponent = (bits >> 52 & 0x7ff) - 1075;
  this.set((bits & ((1 << 52) - 1)) | (1 << 52));
  shiftLeft(this, this, exponent);
  if x < 0 then neg(this, this);
}

// Text that is not a number changes nothing.
proc ref bigint.set(x: string, base: int = 0) {
  steeple_bigint_parse(_number, x._bytes, x._size, base);
}

// Conversions

operator :(x: integral, type t: bigint): bigint do return new bigint(x);
operator :(x: bool, type t: bigint): bigint do return new bigint(x: int);
operator :(x: string, type t: bigint): bigint throws do return new bigint(x);
operator :(const ref x: bigint, type t: string): string do return x.getStr();

// As in GMP, a `uint` has the low bits of the magnitude, and an `int` has those that leave room for the sign.
operator :(const ref x: bigint, type t: integral): t {
  if isUintType(t) then return lowWord(x): t;
  else return (if x.sgn() < 0 then -1 - ((lowWord(x) - 1): int & max(int)) else lowWord(x): int & max(int)): t;
}

operator :(const ref x: bigint, type t: numeric): t where isRealType(t) {
  const (fraction, exponent) = x.getD2Exp();
  return ldExp(fraction, min(exponent, 2048): int(32)): t;
}

// The fraction is cut to 53 bits, not rounded.
proc bigint.getD2Exp(): (real, uint(32)) {
  var top: bigint;
  abs(top, this);
  top >>= _bitLength - 53;
  return (this.sgn() * lowWord(top): real / (1 << 53): real, _bitLength.safeCast(uint(32)));
}

// A negative base gives capital letters.
proc bigint.getStr(base: int = 10): string {
  if !(2..62).contains(base) && !(-36..-2).contains(base) then halt("a bigint has no digits in base ", base);
  return try! string.createAdoptingBuffer(steeple_bigint_format(_number, base));
}

proc bigint.sizeInBase(base: int): int {
  if base < 2 then halt("a bigint has no digits in base ", base);
  return if base == 2 then max(_bitLength, 1) else steeple_bigint_digit_count(_number, base);
}

proc bigint.fitsInto(type t: integral): bool do return this >= min(t) && this <= max(t);
proc bigint.getImpl() do compilerError("'getImpl' is not supported, since a bigint is not built on GMP");

// Comparisons, which give -1, 0 or 1

proc bigint.sgn(): int do return steeple_bigint_compare(_number, nil);
proc bigint.cmp(const ref x: bigint): int do return steeple_bigint_compare(_number, x._number);
proc bigint.cmp(x: integral): int do return if x == 0 then this.sgn() else this.cmp(x: bigint);
proc bigint.cmpabs(const ref x: bigint): int do return steeple_bigint_compare_magnitudes(_number, x._number);
proc bigint.cmpabs(x: integral): int do return this.cmpabs(x: bigint);
proc bigint.cmpabs(x: real): int do return if this < 0 then (-this).cmp(abs(x)) else this.cmp(abs(x));

proc bigint.cmp(x: real): int {
  if isInf(x) then return if x < 0 then 1 else -1;
  var whole: bigint;
  whole.set(x);
  return if this != whole then this.cmp(whole) else (x < trunc(x)): int - (x > trunc(x)): int;
}

// Bits, in two's complement without end. A count or position that does not exist is `max(uint)`.

proc bigint.isOdd(): bool do return lowWord(this) & 1 == 1;
proc bigint.isEven(): bool do return !this.isOdd();
proc bigint.getBit(idx: integral): int do return steeple_bigint_bit(_number, _bigintCount(idx)): int;
proc ref bigint.toggleBit(idx: integral) { this ^= 1: bigint << _bigintCount(idx); }
proc ref bigint.setBit(idx: integral) { if this.getBit(idx) == 0 then this.toggleBit(idx); }
proc ref bigint.clearBit(idx: integral) { if this.getBit(idx) == 1 then this.toggleBit(idx); }
proc bigint.hammingDistance(const ref x: bigint): uint do return (this ^ x).popCount();
proc bigint.findNext0(startBitIdx: integral): uint do return (~this).findNext1(startBitIdx);

proc bigint.findNext1(startBitIdx: integral): uint {
  const start = _bigintCount(startBitIdx), rest = this >> start;
  return if rest == 0 then max(uint) else start + steeple_bigint_trailing_zeros(rest._number);
}

proc bigint.popCount(): uint {
  if this < 0 then return max(uint);
  var count: uint;
  for word in words(this) do count += __primitive("count_ones", word): uint;
  return count;
}

// Divisibility. Only zero is a multiple of zero.

proc bigint.isDivisible(const ref div: bigint): bool do return if div == 0 then this == 0 else this % div == 0;
proc bigint.isDivisible(div: integral): bool do return this.isDivisible(div: bigint);
proc bigint.isDivisibleBy2Pow(exp: integral): bool do return this.findNext1(0) >= _bigintCount(exp);
proc bigint.isCongruent(const ref con: bigint, const ref mod: bigint): bool do return (this - con).isDivisible(mod);
proc bigint.isCongruent(con: integral, mod: integral): bool do return (this - con).isDivisible(mod);

proc bigint.isCongruentBy2Pow(const ref con: bigint, modExp: integral): bool do
  return (this - con).isDivisibleBy2Pow(modExp);

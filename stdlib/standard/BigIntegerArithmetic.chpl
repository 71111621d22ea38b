// The procedures of `bigint` that store into their first argument, which may be an operand too; part of BigInteger.

use BigInteger;

private type Number = c_ptr(void);

private extern proc steeple_bigint_add(ref result: Number, x: Number, y: Number);
private extern proc steeple_bigint_subtract(ref result: Number, x: Number, y: Number);
private extern proc steeple_bigint_multiply(ref result: Number, x: Number, y: Number);
private extern proc steeple_bigint_quotient(ref result: Number, x: Number, y: Number);
private extern proc steeple_bigint_remainder(ref result: Number, x: Number, y: Number);
private extern proc steeple_bigint_divide(ref quotient: Number, ref remainder: Number, x: Number, y: Number);
private extern proc steeple_bigint_and(ref result: Number, x: Number, y: Number);
private extern proc steeple_bigint_or(ref result: Number, x: Number, y: Number);
private extern proc steeple_bigint_xor(ref result: Number, x: Number, y: Number);
private extern proc steeple_bigint_negate(ref result: Number, x: Number);
private extern proc steeple_bigint_abs(ref result: Number, x: Number);
private extern proc steeple_bigint_shift_left(ref result: Number, x: Number, bits: uint);
private extern proc steeple_bigint_shift_right(ref result: Number, x: Number, bits: uint);
private extern proc steeple_bigint_power(ref result: Number, x: Number, exponent: uint);
private extern proc steeple_bigint_root(ref result: Number, x: Number, degree: uint);

// Sums and products

proc neg(ref result: bigint, const ref x: bigint) do steeple_bigint_negate(result._number, x._number);
proc abs(ref result: bigint, const ref x: bigint) do steeple_bigint_abs(result._number, x._number);

proc add(ref result: bigint, const ref x: bigint, const ref y: bigint) do
  steeple_bigint_add(result._number, x._number, y._number);

proc sub(ref result: bigint, const ref x: bigint, const ref y: bigint) do
  steeple_bigint_subtract(result._number, x._number, y._number);

proc mul(ref result: bigint, const ref x: bigint, const ref y: bigint) do
  steeple_bigint_multiply(result._number, x._number, y._number);

proc add(ref result: bigint, const ref x: bigint, y: integral) do add(result, x, y: bigint);
proc sub(ref result: bigint, const ref x: bigint, y: integral) do sub(result, x, y: bigint);
proc sub(ref result: bigint, x: integral, const ref y: bigint) do sub(result, x: bigint, y);
proc mul(ref result: bigint, const ref x: bigint, y: integral) do mul(result, x, y: bigint);

proc addMul(ref result: bigint, const ref x: bigint, const ref y: bigint) { result += x * y; }
proc addMul(ref result: bigint, const ref x: bigint, y: integral) { result += x * y; }
proc subMul(ref result: bigint, const ref x: bigint, const ref y: bigint) { result -= x * y; }
proc subMul(ref result: bigint, const ref x: bigint, y: integral) { result -= x * y; }

// Division

enum roundingMode { down = -1, zero = 0, up = 1 }

proc bigint._checkDivisor() {
  if this == 0 then halt("Attempt to divide by zero");
}

proc divRem(ref result: bigint, ref remain: bigint, const ref numer: bigint, const ref denom: bigint,
            param rounding = roundingMode.zero) {
  denom._checkDivisor();
  var quotient, remainder: bigint;
  steeple_bigint_divide(quotient._number, remainder._number, numer._number, denom._number);
  // The sign of what was cut off tells whether rounding moves the quotient.
  param step = rounding: int;
  if step != 0 && remainder.sgn() * denom.sgn() == step {
    quotient += step;
    subMul(remainder, denom, step);
  }
  result <=> quotient;
  remain <=> remainder;
}

proc div(ref result: bigint, const ref numer: bigint, const ref denom: bigint, param rounding = roundingMode.zero) {
  if rounding == roundingMode.zero {
    denom._checkDivisor();
    steeple_bigint_quotient(result._number, numer._number, denom._number);
  } else {
    var remainder: bigint;
    divRem(result, remainder, numer, denom, rounding);
  }
}

proc rem(ref result: bigint, const ref numer: bigint, const ref denom: bigint, param rounding = roundingMode.zero) {
  if rounding == roundingMode.zero {
    denom._checkDivisor();
    steeple_bigint_remainder(result._number, numer._number, denom._number);
  } else {
    var quotient: bigint;
    divRem(quotient, result, numer, denom, rounding);
  }
}

proc divRem(ref result: bigint, ref remain: bigint, const ref numer: bigint, denom: integral,
            param rounding = roundingMode.zero) do
  divRem(result, remain, numer, denom: bigint, rounding);

proc div(ref result: bigint, const ref numer: bigint, denom: integral, param rounding = roundingMode.zero) do
  div(result, numer, denom: bigint, rounding);

proc rem(ref result: bigint, const ref numer: bigint, denom: integral, param rounding = roundingMode.zero) do
  rem(result, numer, denom: bigint, rounding);

proc divExact(ref result: bigint, const ref numer: bigint, const ref denom: bigint) do div(result, numer, denom);
proc divExact(ref result: bigint, const ref numer: bigint, denom: integral) do div(result, numer, denom);
proc mod(ref result: bigint, const ref x: bigint, const ref y: bigint) do rem(result, x, y, roundingMode.down);

proc mod(ref result: bigint, const ref x: bigint, y: integral): int {
  mod(result, x, y: bigint);
  return result: int;
}

// Bits

proc and(ref result: bigint, const ref x: bigint, const ref y: bigint) do
  steeple_bigint_and(result._number, x._number, y._number);

proc or(ref result: bigint, const ref x: bigint, const ref y: bigint) do
  steeple_bigint_or(result._number, x._number, y._number);

proc xor(ref result: bigint, const ref x: bigint, const ref y: bigint) do
  steeple_bigint_xor(result._number, x._number, y._number);

proc com(ref result: bigint, const ref x: bigint) do sub(result, -1, x);

// GMP's limit, which is 16 GiB.
private proc checkSize(bits: real) {
  if bits > 2.0 ** 37 then halt("the result is too large for a bigint");
}

proc mul2Exp(ref result: bigint, const ref x: bigint, exp: integral) {
  if x != 0 then checkSize(exp: real);
  steeple_bigint_shift_left(result._number, x._number, _bigintCount(exp));
}

proc div2Exp(ref result: bigint, const ref numer: bigint, exp: integral, param rounding = roundingMode.zero) {
  // A shift rounds down.
  if rounding == roundingMode.up || rounding == roundingMode.zero && numer < 0 {
    neg(result, numer);
    steeple_bigint_shift_right(result._number, result._number, _bigintCount(exp));
    neg(result, result);
  } else {
    steeple_bigint_shift_right(result._number, numer._number, _bigintCount(exp));
  }
}

proc rem2Exp(ref result: bigint, const ref numer: bigint, exp: integral, param rounding = roundingMode.zero) {
  var quotient: bigint;
  div2Exp(quotient, numer, exp, rounding);
  sub(result, numer, quotient << exp);
}

private proc opposite(n: integral): uint do return ~(n: int: uint) + 1;

proc shiftLeft(ref result: bigint, const ref x: bigint, n: integral) {
  if n >= 0 then mul2Exp(result, x, n); else div2Exp(result, x, opposite(n), roundingMode.down);
}

proc shiftRight(ref result: bigint, const ref x: bigint, n: integral) {
  if n >= 0 then div2Exp(result, x, n, roundingMode.down); else mul2Exp(result, x, opposite(n));
}

// Powers and roots, rounded toward zero

proc pow(ref result: bigint, const ref base: bigint, exp: integral) {
  if base.cmpabs(1) == 0 {
    result = if exp & 1 == 0 then 1 else base.sgn();
  } else if exp <= 0 || base == 0 {
    result = (exp == 0): int;
  } else {
    checkSize((base._bitLength - 1): real * exp: real);
    steeple_bigint_power(result._number, base._number, exp: uint);
  }
}

proc pow(ref result: bigint, base: integral, exp: integral) do pow(result, base: bigint, exp);

private proc rootOf(const ref x: bigint, n: uint): bigint {
  if n == 0 then halt("a bigint has no root of degree 0");
  if n % 2 == 0 && x < 0 then halt("a negative bigint has no root of even degree");
  var result: bigint;
  steeple_bigint_root(result._number, x._number, n);
  return result;
}

proc rootRem(ref result: bigint, ref remain: bigint, const ref x: bigint, n: uint) {
  var whole = rootOf(x, n);
  sub(remain, x, whole ** n);
  result <=> whole;
}

// Returns 1 if the root is exact, and otherwise 0.
proc root(ref result: bigint, const ref x: bigint, n: uint): int {
  var remainder: bigint;
  rootRem(result, remainder, x, n);
  return (remainder == 0): int;
}

proc sqrt(ref result: bigint, const ref x: bigint) { result = rootOf(x, 2); }
proc sqrtRem(ref result: bigint, ref remain: bigint, const ref x: bigint) do rootRem(result, remain, x, 2);

proc bigint.isPerfectSquare(): bool do return this >= 0 && rootOf(this, 2) ** 2 == this;

proc bigint.isPerfectPower(): bool {
  if this.cmpabs(1) <= 0 || this.isPerfectSquare() then return true;
  for n in 3.._bitLength by 2 do
    if (n: bigint).probablyPrime(0) == primality.isPrime && rootOf(this, n: uint) ** n == this then return true;
  return false;
}

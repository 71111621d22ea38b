// Divisors, residues, primes and sequences of `bigint`; part of BigInteger.

use BigInteger;

private type Number = c_ptr(void);

private extern proc steeple_bigint_gcd(ref result: Number, x: Number, y: Number);
private extern proc steeple_bigint_power_modulo(ref result: Number, x: Number, exponent: Number, modulus: Number): bool;
private extern proc steeple_bigint_remove_factor(ref result: Number, x: Number, factor: Number): uint;
private extern proc steeple_bigint_kronecker(x: Number, y: Number): int;
private extern proc steeple_bigint_is_probable_prime(x: Number, extraRounds: int): bool;

// Divisors

proc gcd(ref result: bigint, const ref a: bigint, const ref b: bigint) do
  steeple_bigint_gcd(result._number, a._number, b._number);

proc gcd(ref result: bigint, const ref a: bigint, b: integral) do gcd(result, a, b: bigint);

// Of the pairs with `a*s + b*t == result`, this gives GMP's: the one whose `s` is nearest to zero.
proc gcd(ref result: bigint, const ref a: bigint, const ref b: bigint, ref s: bigint, ref t: bigint): void {
  var divisor, second: bigint;
  var first: bigint = a.sgn();
  gcd(divisor, a, b);
  if b != 0 {
    const period = b / divisor * b.sgn();
    if period != 2 {
      try! invert(first, a / divisor, period);
      if 2 * first > period then first -= period;
    }
    second = (divisor - a * first) / b;
  }
  result <=> divisor;
  s <=> first;
  t <=> second;
}

proc lcm(ref result: bigint, const ref a: bigint, const ref b: bigint) {
  var divisor: bigint;
  gcd(divisor, a, b);
  if divisor == 0 then result = 0; else abs(result, a / divisor * b);
}

proc lcm(ref result: bigint, const ref a: bigint, b: integral) do lcm(result, a, b: bigint);

// Returns how many times the factor went in. A factor of zero gives a result of zero.
proc removeFactor(ref result: bigint, const ref x: bigint, const ref fac: bigint): uint {
  const sign = x.sgn(), factorSign = fac.sgn();
  const count = steeple_bigint_remove_factor(result._number, x._number, fac._number);
  result *= sign * (if count % 2 == 1 then factorSign else factorSign * factorSign);
  return count;
}

// Residues

class InversionError: Error {
  proc init() { super.init("Inverse does not exist"); }
}

private proc raised(ref result: bigint, const ref base: bigint, const ref exp: bigint, const ref modulus: bigint) {
  modulus._checkDivisor();
  return steeple_bigint_power_modulo(result._number, base._number, exp._number, modulus._number);
}

proc invert(ref result: bigint, const ref x: bigint, const ref y: bigint) throws {
  if y == 0 || !raised(result, x, (-1): bigint, y) then throw new InversionError();
}

proc powMod(ref result: bigint, const ref base: bigint, const ref exp: bigint, const ref mod: bigint) {
  if !raised(result, base, exp, mod) then halt("powMod's exponent is negative, and its base has no inverse");
}

proc powMod(ref result: bigint, const ref base: bigint, exp: integral, const ref mod: bigint) do
  powMod(result, base, exp: bigint, mod);

proc kronecker(const ref a: bigint, const ref b: bigint): int do return steeple_bigint_kronecker(a._number, b._number);
proc kronecker(const ref a: bigint, b: integral): int do return kronecker(a, b: bigint);
proc kronecker(a: integral, const ref b: bigint): int do return kronecker(a: bigint, b);
proc jacobi(const ref a: bigint, const ref b: bigint): int do return kronecker(a, b);
proc legendre(const ref a: bigint, const ref p: bigint): int do return kronecker(a, p);

// Primes

enum primality { notPrime = 0, maybePrime, isPrime }

// The Baillie-PSW test counts as this many repetitions, and is a proof below 2**64.
private param builtInReps = 24;

proc bigint.probablyPrime(reps: int): primality {
  const isProved = _bitLength <= 64, extraRounds = if isProved then 0 else max(reps, builtInReps) - builtInReps;
  if !steeple_bigint_is_probable_prime(_number, extraRounds) then return primality.notPrime;
  return if isProved then primality.isPrime else primality.maybePrime;
}

proc nextPrime(ref result: bigint, const ref x: bigint) {
  if x < 2 {
    result = 2;
    return;
  }
  add(result, x, 1 + x.getBit(0));
  while result.probablyPrime(builtInReps + 1) == primality.notPrime do result += 2;
}

// Sequences

// The product of `count` integers from `first` up, taken in halves so that the factors are of like size.
private proc risingProduct(const ref first: bigint, count: uint): bigint {
  if count <= 1 then return if count == 0 then 1: bigint else first;
  const half = count / 2;
  return risingProduct(first, half) * risingProduct(first + half, count - half);
}

proc fac(ref result: bigint, a: integral) { result = risingProduct(1: bigint, _bigintCount(a)); }

proc bin(ref result: bigint, const ref n: bigint, k: integral) {
  var count = _bigintCount(k);
  if n >= 0 && n < count {
    result = 0;
    return;
  }
  if n >= 0 && n - count < count then count = (n - count): uint;
  result = risingProduct(n - count + 1, count) / risingProduct(1: bigint, count);
}

proc bin(ref result: bigint, n: integral, k: integral) do bin(result, n: bigint, k);

// F(n) and F(n - 1), by doubling.
private proc fibonacciPair(n: uint): (bigint, bigint) {
  if n == 0 then return (0: bigint, 1: bigint);
  const (term, earlier) = fibonacciPair(n / 2);
  const even = term * (term + 2 * earlier), odd = term * term + earlier * earlier;
  return if n % 2 == 0 then (even, odd) else (even + odd, even);
}

proc fib(ref result: bigint, n: integral) { result = fibonacciPair(_bigintCount(n))(0); }
proc fib2(ref result: bigint, ref fnsub1: bigint, n: integral) { (result, fnsub1) = fibonacciPair(_bigintCount(n)); }

proc lucNum2(ref result: bigint, ref fnsub1: bigint, n: integral) {
  const (term, earlier) = fibonacciPair(_bigintCount(n));
  (result, fnsub1) = (term + 2 * earlier, 2 * term - earlier);
}

proc lucNum(ref result: bigint, n: integral) {
  var earlier: bigint;
  lucNum2(result, earlier, n);
}

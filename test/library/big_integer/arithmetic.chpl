// Every operation on every pair of some numbers of each size and sign. A line shows how many results there were and a
// checksum of their text; the expected ones were computed with Python's integers.

use BigInteger;

const magnitudes = ["1", "2", "6", "35", "9223372036854775807", "9223372036854775808", "18446744073709551616",
                    "340282366920938463463374607431768211455", "7" * 70];
var numbers: [0..2 * magnitudes.size] bigint;
for (digits, i) in zip(magnitudes, 1..) do (numbers[2 * i - 1], numbers[2 * i]) = (digits: bigint, -(digits: bigint));
const integers = [0, 1, -1, 7, -12, max(int), min(int)], counts = [0, 1, 3, 63, 64, 65, 200];

var count, checksum: int;

proc note(text: string) {
  count += 1;
  for byte in text.bytes() do checksum = (checksum * 257 + byte) % 1000000007;
}

proc note(results...) { for param i in 0..<results.size do note(results(i): string); }

proc report(subject: string) {
  writeln(subject, ": ", count, " ", checksum);
  (count, checksum) = (0, 0);
}

iter pairs(seconds) { for a in numbers do for b in seconds do yield (a, b); }

var q, r, s: bigint;

for (a, b) in pairs(numbers) do note(a + b, a - b, a * b, a & b, a | b, a ^ b);
report("operators");
for (a, b) in pairs(numbers) do note(a == b, a != b, a < b, a <= b, a > b, a >= b, a.cmp(b), a.cmpabs(b));
report("comparisons");
for (a, n) in pairs(integers) do note(a + n, n - a, n * a, a - n: uint, a < n, n <= a, a == n: uint);
report("with integers");

proc noteDivision(a, b, param rounding) {
  div(q, a, b, rounding);
  rem(r, a, b, rounding);
  note(q, r);
  divRem(q, r, a, b, rounding);
  note(q, r);
}

proc noteDivisions(divisors) {
  for (a, b) in pairs(divisors) do if b != 0 {
    noteDivision(a, b, roundingMode.zero);
    noteDivision(a, b, roundingMode.down);
    noteDivision(a, b, roundingMode.up);
    mod(r, a, b);
    divExact(q, a * b, b);
    note(a / b, a % b, r, q);
  }
}

noteDivisions(numbers);
noteDivisions(integers);
report("division");

for (a, b) in pairs(numbers) {
  q = a;
  q += q; q *= b; q -= a; q *= q; q ^= b;
  addMul(q, q, b);
  subMul(q, a, q);
  sub(q, b, q);
  note(q);
}
report("in place");

for (a, n) in pairs(counts) {
  note(a << n, a >> n, a << -n, a >> -n, a.getBit(n), a.findNext0(n), a.findNext1(n), a.isDivisibleBy2Pow(n));
  div2Exp(q, a, n); rem2Exp(r, a, n); note(q, r);
  div2Exp(q, a, n, roundingMode.up); rem2Exp(r, a, n, roundingMode.up); note(q, r);
  (q, r, s) = (a, a, a);
  q.setBit(n); r.clearBit(n); s.toggleBit(n);
  note(q, r, s);
}
for (a, b) in pairs(numbers) do note(a.hammingDistance(b));
for a in numbers do note(~a, a.popCount(), a.isOdd(), a.isEven(), a.sgn());
report("bits");

for a in numbers {
  for n in [-3, -2, 0, 1, 2, 9] do note(a ** n, a ** n: bigint);
  for n in [1, 2, 3, 7, 300] do if a >= 0 || n % 2 == 1 {
    const isExact = root(s, a, n: uint);
    rootRem(q, r, a, n: uint);
    note(q, r, s, isExact);
  }
  note(a.isPerfectSquare(), (a * a).isPerfectSquare(), a.isPerfectPower(), (a ** 5).isPerfectPower());
}
report("powers and roots");

for (a, b) in pairs(numbers) {
  gcd(q, a, b); lcm(r, a, b);
  note(q, r, a.isDivisible(b), a.isCongruent(5: bigint, b), kronecker(a, b));
  gcd(q, a, b, r, s);
  note(q, r, s);
  const times = removeFactor(q, a * b ** 3, b);
  note(q, times);
}
report("divisors");

for (a, m) in pairs(numbers) do if m != 0 {
  powMod(q, a, numbers[9], m);
  note(q);
  try {
    invert(q, a, m);
    powMod(r, a, -2, m);
    note(q, r);
  } catch e {
    note(e.message());
  }
}
report("residues");

for n in 0..120 {
  fac(q, n); fib(r, n); lucNum(s, n); note(q, r, s);
  fib2(q, r, n); note(q, r);
  lucNum2(q, r, n); note(q, r);
  bin(q, 100, n); bin(r, (-7): bigint, n); note(q, r);
}
report("sequences");

for n in -20..6000 do note((n: bigint).probablyPrime(25): int);
// Strong pseudoprimes to base 2, strong Lucas pseudoprimes, a square of a Wieferich prime, and a Mersenne prime.
for digits in ["3215031751", "3825123056546413051", "318665857834031151167461", "10877", "22499", "1194649",
               "170141183460469231731687303715884105727"] do
  note((digits: bigint).probablyPrime(30): int);
for a in numbers { nextPrime(q, a); note(q); }
report("primes");

for a in numbers {
  for base in [2, 10, 16, 36, 37, 62] do
    note(a.getStr(base), a.sizeInBase(base), new bigint(a.getStr(base), base) == a);
  const (fraction, exponent) = a.getD2Exp();
  q.set(a: real);
  note(a: int, a: uint, a: int(8), a.fitsInto(int), a.fitsInto(uint(8)), (fraction * 2.0 ** 53): int, exponent, q);
  for x in [0.0, 0.5, -1.5, 6.0, 1e19, -inf] do note(a.cmp(x), a.cmpabs(x));
}
report("conversions");

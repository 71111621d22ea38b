// The operators of `bigint`; part of BigInteger. They are methods, so that they go wherever the type does.

use BigInteger;

operator bigint.+(const ref a: bigint): bigint do return a;
operator bigint.-(const ref a: bigint): bigint { var result: bigint; neg(result, a); return result; }
operator bigint.~(const ref a: bigint): bigint { var result: bigint; com(result, a); return result; }

operator bigint.+(const ref a: bigint, const ref b: bigint): bigint { var c: bigint; add(c, a, b); return c; }
operator bigint.+(const ref a: bigint, b: integral): bigint do return a + b: bigint;
operator bigint.+(a: integral, const ref b: bigint): bigint do return a: bigint + b;
operator bigint.+=(ref a: bigint, const ref b: bigint) do add(a, a, b);
operator bigint.+=(ref a: bigint, b: integral) do a += b: bigint;

operator bigint.-(const ref a: bigint, const ref b: bigint): bigint { var c: bigint; sub(c, a, b); return c; }
operator bigint.-(const ref a: bigint, b: integral): bigint do return a - b: bigint;
operator bigint.-(a: integral, const ref b: bigint): bigint do return a: bigint - b;
operator bigint.-=(ref a: bigint, const ref b: bigint) do sub(a, a, b);
operator bigint.-=(ref a: bigint, b: integral) do a -= b: bigint;

operator bigint.*(const ref a: bigint, const ref b: bigint): bigint { var c: bigint; mul(c, a, b); return c; }
operator bigint.*(const ref a: bigint, b: integral): bigint do return a * b: bigint;
operator bigint.*(a: integral, const ref b: bigint): bigint do return a: bigint * b;
operator bigint.*=(ref a: bigint, const ref b: bigint) do mul(a, a, b);
operator bigint.*=(ref a: bigint, b: integral) do a *= b: bigint;

operator bigint./(const ref a: bigint, const ref b: bigint): bigint { var c: bigint; div(c, a, b); return c; }
operator bigint./(const ref a: bigint, b: integral): bigint do return a / b: bigint;
operator bigint./(a: integral, const ref b: bigint): bigint do return a: bigint / b;
operator bigint./=(ref a: bigint, const ref b: bigint) do div(a, a, b);
operator bigint./=(ref a: bigint, b: integral) do a /= b: bigint;

operator bigint.%(const ref a: bigint, const ref b: bigint): bigint { var c: bigint; rem(c, a, b); return c; }
operator bigint.%(const ref a: bigint, b: integral): bigint do return a % b: bigint;
operator bigint.%(a: integral, const ref b: bigint): bigint do return a: bigint % b;
operator bigint.%=(ref a: bigint, const ref b: bigint) do rem(a, a, b);
operator bigint.%=(ref a: bigint, b: integral) do a %= b: bigint;

operator bigint.&(const ref a: bigint, const ref b: bigint): bigint { var c: bigint; and(c, a, b); return c; }
operator bigint.&(const ref a: bigint, b: integral): bigint do return a & b: bigint;
operator bigint.&(a: integral, const ref b: bigint): bigint do return a: bigint & b;
operator bigint.&=(ref a: bigint, const ref b: bigint) do and(a, a, b);
operator bigint.&=(ref a: bigint, b: integral) do a &= b: bigint;

operator bigint.|(const ref a: bigint, const ref b: bigint): bigint { var c: bigint; or(c, a, b); return c; }
operator bigint.|(const ref a: bigint, b: integral): bigint do return a | b: bigint;
operator bigint.|(a: integral, const ref b: bigint): bigint do return a: bigint | b;
operator bigint.|=(ref a: bigint, const ref b: bigint) do or(a, a, b);
operator bigint.|=(ref a: bigint, b: integral) do a |= b: bigint;

operator bigint.^(const ref a: bigint, const ref b: bigint): bigint { var c: bigint; xor(c, a, b); return c; }
operator bigint.^(const ref a: bigint, b: integral): bigint do return a ^ b: bigint;
operator bigint.^(a: integral, const ref b: bigint): bigint do return a: bigint ^ b;
operator bigint.^=(ref a: bigint, const ref b: bigint) do xor(a, a, b);
operator bigint.^=(ref a: bigint, b: integral) do a ^= b: bigint;

operator bigint.<<(const ref a: bigint, b: integral): bigint { var c: bigint; shiftLeft(c, a, b); return c; }
operator bigint.<<=(ref a: bigint, b: integral) do shiftLeft(a, a, b);

operator bigint.>>(const ref a: bigint, b: integral): bigint { var c: bigint; shiftRight(c, a, b); return c; }
operator bigint.>>=(ref a: bigint, b: integral) do shiftRight(a, a, b);

operator bigint.**(const ref a: bigint, b: integral): bigint { var c: bigint; pow(c, a, b); return c; }
operator bigint.**=(ref a: bigint, b: integral) do pow(a, a, b);
operator bigint.**=(ref a: bigint, const ref b: bigint) { a = a ** b; }

operator bigint.**(const ref a: bigint, const ref b: bigint): bigint {
  if b.fitsInto(uint) then return a ** b: uint;
  if !b.fitsInto(int) then halt("Exponent too large to compute result.");
  return a ** b: int;
}

operator bigint.==(const ref a: bigint, const ref b: bigint): bool do return a.cmp(b) == 0;
operator bigint.==(const ref a: bigint, b: integral): bool do return a.cmp(b) == 0;
operator bigint.==(a: integral, const ref b: bigint): bool do return 0 == b.cmp(a);

operator bigint.!=(const ref a: bigint, const ref b: bigint): bool do return a.cmp(b) != 0;
operator bigint.!=(const ref a: bigint, b: integral): bool do return a.cmp(b) != 0;
operator bigint.!=(a: integral, const ref b: bigint): bool do return 0 != b.cmp(a);

operator bigint.<(const ref a: bigint, const ref b: bigint): bool do return a.cmp(b) < 0;
operator bigint.<(const ref a: bigint, b: integral): bool do return a.cmp(b) < 0;
operator bigint.<(a: integral, const ref b: bigint): bool do return 0 < b.cmp(a);

operator bigint.<=(const ref a: bigint, const ref b: bigint): bool do return a.cmp(b) <= 0;
operator bigint.<=(const ref a: bigint, b: integral): bool do return a.cmp(b) <= 0;
operator bigint.<=(a: integral, const ref b: bigint): bool do return 0 <= b.cmp(a);

operator bigint.>(const ref a: bigint, const ref b: bigint): bool do return a.cmp(b) > 0;
operator bigint.>(const ref a: bigint, b: integral): bool do return a.cmp(b) > 0;
operator bigint.>(a: integral, const ref b: bigint): bool do return 0 > b.cmp(a);

operator bigint.>=(const ref a: bigint, const ref b: bigint): bool do return a.cmp(b) >= 0;
operator bigint.>=(const ref a: bigint, b: integral): bool do return a.cmp(b) >= 0;
operator bigint.>=(a: integral, const ref b: bigint): bool do return 0 >= b.cmp(a);

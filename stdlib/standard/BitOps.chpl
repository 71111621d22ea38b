// Operations on the bits of integers. Each result has the type of `x`.

inline proc clz(x: integral) do return __primitive("leading_zeros", x): x.type;
inline proc ctz(x: integral) do return __primitive("trailing_zeros", x): x.type;
inline proc popCount(x: integral) do return __primitive("count_ones", x): x.type;
inline proc parity(x: integral) do return popCount(x) & 1;

inline proc rotl(x: integral, n: integral) {
  param width = numBits(x.type);
  const bits = x: uint(width);
  return ((bits << (n: int & (width - 1))) | (bits >> (-(n: int) & (width - 1)))): x.type;
}

inline proc rotr(x: integral, n: integral) do return rotl(x, -(n: int));

// The Boolean product of two 8 by 8 matrices of bits, each a row to a byte.
proc bitMatMultOr(x: uint(64), y: uint(64)): uint(64) {
  param lowColumn = 0x0101_0101_0101_0101: uint;
  var product: uint;
  for k in 0..7 do product |= ((x >> k) & lowColumn) * ((y >> 8 * k) & 0xff);
  return product;
}

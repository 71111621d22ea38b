// Elementary and special functions, at both widths. All of them work in kernels.
// Overloads on reals are concrete, so that integers convert to them.

param e = 2.71828182845904523536;
param log2E = 1.44269504088896340736;
param log10E = 0.434294481903251827651;
param ln2 = 0.693147180559945309417;
param ln10 = 2.30258509299404568402;
param pi = 3.14159265358979323846;
param halfPi = 1.57079632679489661923;
param quarterPi = 0.785398163397448309616;
param reciprPi = 0.318309886183790671538;
param twiceReciprPi = 0.636619772367581343076;
param twiceReciprSqrtPi = 1.12837916709551257390;
param sqrt2 = 1.41421356237309504880;
param reciprSqrt2 = 0.707106781186547524401;

inline proc sin(x: real(64)): real(64) do return __primitive("math", "sin", real(64), x);
inline proc sin(x: real(32)): real(32) do return __primitive("math", "sin", real(32), x);
inline proc cos(x: real(64)): real(64) do return __primitive("math", "cos", real(64), x);
inline proc cos(x: real(32)): real(32) do return __primitive("math", "cos", real(32), x);
inline proc tan(x: real(64)): real(64) do return __primitive("math", "tan", real(64), x);
inline proc tan(x: real(32)): real(32) do return __primitive("math", "tan", real(32), x);
inline proc asin(x: real(64)): real(64) do return __primitive("math", "asin", real(64), x);
inline proc asin(x: real(32)): real(32) do return __primitive("math", "asin", real(32), x);
inline proc acos(x: real(64)): real(64) do return __primitive("math", "acos", real(64), x);
inline proc acos(x: real(32)): real(32) do return __primitive("math", "acos", real(32), x);
inline proc atan(x: real(64)): real(64) do return __primitive("math", "atan", real(64), x);
inline proc atan(x: real(32)): real(32) do return __primitive("math", "atan", real(32), x);
inline proc atan2(y: real(64), x: real(64)): real(64) do return __primitive("math", "atan2", real(64), y, x);
inline proc atan2(y: real(32), x: real(32)): real(32) do return __primitive("math", "atan2", real(32), y, x);

inline proc sinh(x: real(64)): real(64) do return __primitive("math", "sinh", real(64), x);
inline proc sinh(x: real(32)): real(32) do return __primitive("math", "sinh", real(32), x);
inline proc cosh(x: real(64)): real(64) do return __primitive("math", "cosh", real(64), x);
inline proc cosh(x: real(32)): real(32) do return __primitive("math", "cosh", real(32), x);
inline proc tanh(x: real(64)): real(64) do return __primitive("math", "tanh", real(64), x);
inline proc tanh(x: real(32)): real(32) do return __primitive("math", "tanh", real(32), x);
inline proc asinh(x: real(64)): real(64) do return __primitive("math", "asinh", real(64), x);
inline proc asinh(x: real(32)): real(32) do return __primitive("math", "asinh", real(32), x);
inline proc acosh(x: real(64)): real(64) do return __primitive("math", "acosh", real(64), x);
inline proc acosh(x: real(32)): real(32) do return __primitive("math", "acosh", real(32), x);
inline proc atanh(x: real(64)): real(64) do return __primitive("math", "atanh", real(64), x);
inline proc atanh(x: real(32)): real(32) do return __primitive("math", "atanh", real(32), x);

inline proc exp(x: real(64)): real(64) do return __primitive("math", "exp", real(64), x);
inline proc exp(x: real(32)): real(32) do return __primitive("math", "exp", real(32), x);
inline proc exp2(x: real(64)): real(64) do return __primitive("math", "exp2", real(64), x);
inline proc exp2(x: real(32)): real(32) do return __primitive("math", "exp2", real(32), x);
inline proc expm1(x: real(64)): real(64) do return __primitive("math", "expm1", real(64), x);
inline proc expm1(x: real(32)): real(32) do return __primitive("math", "expm1", real(32), x);
inline proc log(x: real(64)): real(64) do return __primitive("math", "log", real(64), x);
inline proc log(x: real(32)): real(32) do return __primitive("math", "log", real(32), x);
inline proc ln(x: real(64)): real(64) do return __primitive("math", "log", real(64), x);
inline proc ln(x: real(32)): real(32) do return __primitive("math", "log", real(32), x);
inline proc log2(x: real(64)): real(64) do return __primitive("math", "log2", real(64), x);
inline proc log2(x: real(32)): real(32) do return __primitive("math", "log2", real(32), x);
inline proc log10(x: real(64)): real(64) do return __primitive("math", "log10", real(64), x);
inline proc log10(x: real(32)): real(32) do return __primitive("math", "log10", real(32), x);
inline proc log1p(x: real(64)): real(64) do return __primitive("math", "log1p", real(64), x);
inline proc log1p(x: real(32)): real(32) do return __primitive("math", "log1p", real(32), x);

inline proc erf(x: real(64)): real(64) do return __primitive("math", "erf", real(64), x);
inline proc erf(x: real(32)): real(32) do return __primitive("math", "erf", real(32), x);
inline proc erfc(x: real(64)): real(64) do return __primitive("math", "erfc", real(64), x);
inline proc erfc(x: real(32)): real(32) do return __primitive("math", "erfc", real(32), x);
inline proc gamma(x: real(64)): real(64) do return __primitive("math", "tgamma", real(64), x);
inline proc gamma(x: real(32)): real(32) do return __primitive("math", "tgamma", real(32), x);
inline proc tgamma(x: real(64)): real(64) do return __primitive("math", "tgamma", real(64), x);
inline proc tgamma(x: real(32)): real(32) do return __primitive("math", "tgamma", real(32), x);
inline proc lnGamma(x: real(64)): real(64) do return __primitive("math", "lgamma", real(64), x);
inline proc lnGamma(x: real(32)): real(32) do return __primitive("math", "lgamma", real(32), x);
inline proc lgamma(x: real(64)): real(64) do return __primitive("math", "lgamma", real(64), x);
inline proc lgamma(x: real(32)): real(32) do return __primitive("math", "lgamma", real(32), x);
inline proc j0(x: real(64)): real(64) do return __primitive("math", "j0", real(64), x);
inline proc j0(x: real(32)): real(32) do return __primitive("math", "j0", real(32), x);
inline proc j1(x: real(64)): real(64) do return __primitive("math", "j1", real(64), x);
inline proc j1(x: real(32)): real(32) do return __primitive("math", "j1", real(32), x);
inline proc y0(x: real(64)): real(64) do return __primitive("math", "y0", real(64), x);
inline proc y0(x: real(32)): real(32) do return __primitive("math", "y0", real(32), x);
inline proc y1(x: real(64)): real(64) do return __primitive("math", "y1", real(64), x);
inline proc y1(x: real(32)): real(32) do return __primitive("math", "y1", real(32), x);
inline proc jn(n: int, x: real(64)): real(64) do return __primitive("math", "jn", real(64), n: int(32), x);
inline proc jn(n: int, x: real(32)): real(32) do return __primitive("math", "jn", real(32), n: int(32), x);
inline proc yn(n: int, x: real(64)): real(64) do return __primitive("math", "yn", real(64), n: int(32), x);
inline proc yn(n: int, x: real(32)): real(32) do return __primitive("math", "yn", real(32), n: int(32), x);

inline proc nearbyint(x: real(64)): real(64) do return __primitive("math", "nearbyint", real(64), x);
inline proc nearbyint(x: real(32)): real(32) do return __primitive("math", "nearbyint", real(32), x);
inline proc rint(x: real(64)): real(64) do return __primitive("math", "rint", real(64), x);
inline proc rint(x: real(32)): real(32) do return __primitive("math", "rint", real(32), x);
inline proc hypot(x: real(64), y: real(64)): real(64) do return __primitive("math", "hypot", real(64), x, y);
inline proc hypot(x: real(32), y: real(32)): real(32) do return __primitive("math", "hypot", real(32), x, y);
inline proc ldExp(x: real(64), exp: int(32)): real(64) do return __primitive("math", "ldexp", real(64), x, exp);
inline proc ldExp(x: real(32), exp: int(32)): real(32) do return __primitive("math", "ldexp", real(32), x, exp);

inline proc fma(x: real(64), y: real(64), z: real(64)): real(64) do
  return __primitive("math", "fma", real(64), x, y, z);

inline proc fma(x: real(32), y: real(32), z: real(32)): real(32) do
  return __primitive("math", "fma", real(32), x, y, z);

// Integers

private inline proc floorLog2(x): int {
  if x < 1 then __primitive("halt", "halt reached - Can't take the log() of a non-positive integer");
  return 63 - __primitive("leading_zeros", x: uint): int;
}

inline proc log2(x: int(?w)): int do return floorLog2(x);
inline proc log2(x: uint(?w)): int do return floorLog2(x);
inline proc logBasePow2(x: integral, baseLog2: integral): int do return floorLog2(x) / baseLog2: int;

// Adjusting the quotient, unlike adding to the dividend, cannot overflow.

inline proc divCeil(x: integral, y: integral) do
  return if x % y != 0 && (x < 0) == (y < 0) then x / y + 1 else x / y;

inline proc divFloor(x: integral, y: integral) do
  return if x % y != 0 && (x < 0) != (y < 0) then x / y - 1 else x / y;

proc divCeil(param x: integral, param y: integral) param do
  return if x % y != 0 && (x < 0) == (y < 0) then x / y + 1 else x / y;

proc divFloor(param x: integral, param y: integral) param do
  return if x % y != 0 && (x < 0) != (y < 0) then x / y - 1 else x / y;

inline proc divCeilPos(x: integral, y: integral) do return if x % y != 0 then x / y + 1 else x / y;
inline proc divFloorPos(x: integral, y: integral) do return x / y;

private proc euclid(in x, in y) {
  while y != 0 do (x, y) = (y, x % y);
  return abs(x);
}

proc gcd(x: int(8), y: int(8)): int(8) do return euclid(x, y);
proc gcd(x: int(16), y: int(16)): int(16) do return euclid(x, y);
proc gcd(x: int(32), y: int(32)): int(32) do return euclid(x, y);
proc gcd(x: int(64), y: int(64)): int(64) do return euclid(x, y);
proc gcd(x: uint(8), y: uint(8)): uint(8) do return euclid(x, y);
proc gcd(x: uint(16), y: uint(16)): uint(16) do return euclid(x, y);
proc gcd(x: uint(32), y: uint(32)): uint(32) do return euclid(x, y);
proc gcd(x: uint(64), y: uint(64)): uint(64) do return euclid(x, y);

private proc leastMultiple(x, y) do return if x == 0 then x else abs(x / euclid(x, y) * y);

proc lcm(x: int(8), y: int(8)): int(8) do return leastMultiple(x, y);
proc lcm(x: int(16), y: int(16)): int(16) do return leastMultiple(x, y);
proc lcm(x: int(32), y: int(32)): int(32) do return leastMultiple(x, y);
proc lcm(x: int(64), y: int(64)): int(64) do return leastMultiple(x, y);
proc lcm(x: uint(8), y: uint(8)): uint(8) do return leastMultiple(x, y);
proc lcm(x: uint(16), y: uint(16)): uint(16) do return leastMultiple(x, y);
proc lcm(x: uint(32), y: uint(32)): uint(32) do return leastMultiple(x, y);
proc lcm(x: uint(64), y: uint(64)): uint(64) do return leastMultiple(x, y);

// Complex numbers. The sign of a zero part picks the side of a branch cut.

private inline proc timesI(z) do return _complexOf(-z.im, z.re);
private inline proc overI(z) do return _complexOf(z.im, -z.re);

proc exp(x: complex(?w)): complex(w) {
  const size = exp(x.re);
  return _complexOf(size * cos(x.im), if x.im == 0 then x.im else size * sin(x.im));
}

proc log(x: complex(?w)): complex(w) do return _complexOf(log(abs(x)), phase(x));
proc ln(x: complex(?w)): complex(w) do return log(x);

proc sinh(x: complex(?w)): complex(w) do return _complexOf(sinh(x.re) * cos(x.im), cosh(x.re) * sin(x.im));
proc cosh(x: complex(?w)): complex(w) do return _complexOf(cosh(x.re) * cos(x.im), sinh(x.re) * sin(x.im));

proc tanh(x: complex(?w)): complex(w) {
  // Beyond this the real part rounds to 1, and the general form would overflow.
  if abs(x.re) > 20 then return _complexOf(tanh(x.re), 2 * sin(2 * x.im) * exp(-2 * abs(x.re)));
  const t = tan(x.im), s = sinh(x.re), b = 1 + t * t, divisor = 1 + b * s * s;
  return _complexOf(b * s * cosh(x.re) / divisor, t / divisor);
}

proc sin(x: complex(?w)): complex(w) do return overI(sinh(timesI(x)));
proc cos(x: complex(?w)): complex(w) do return cosh(timesI(x));
proc tan(x: complex(?w)): complex(w) do return overI(tanh(timesI(x)));

proc asin(x: complex(?w)): complex(w) {
  const a = sqrt(_complexOf(1 - x.re, -x.im)), b = sqrt(_complexOf(1 + x.re, x.im));
  return _complexOf(atan2(x.re, a.re * b.re - a.im * b.im), asinh(a.re * b.im - a.im * b.re));
}

proc acos(x: complex(?w)): complex(w) {
  const a = sqrt(_complexOf(1 - x.re, -x.im)), b = sqrt(_complexOf(1 + x.re, x.im));
  return _complexOf(2 * atan2(a.re, b.re), asinh(b.re * a.im - b.im * a.re));
}

proc acosh(x: complex(?w)): complex(w) {
  const angle = acos(x);
  return _complexOf(abs(angle.im), _withSignOf(angle.re, x.im));
}

proc atanh(x: complex(?w)): complex(w) {
  const gap = 1 - x.re, square = x.im * x.im;
  return _complexOf(log1p(4 * x.re / (gap * gap + square)) / 4, atan2(2 * x.im, gap * (1 + x.re) - square) / 2);
}

proc asinh(x: complex(?w)): complex(w) do return overI(asin(timesI(x)));
proc atan(x: complex(?w)): complex(w) do return overI(atanh(timesI(x)));

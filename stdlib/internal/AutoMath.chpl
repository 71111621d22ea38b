// The mathematics that needs no `use`. All of it works in kernels.
// Overloads on reals are concrete, so that integers convert to them.

param inf: real(64) = 1.0 / 0.0;
// Some processors give the quotient a sign.
param nan: real(64) = abs(0.0 / 0.0);

inline proc ceil(x: real(64)): real(64) do return __primitive("math", "ceil", real(64), x);
inline proc ceil(x: real(32)): real(32) do return __primitive("math", "ceil", real(32), x);
inline proc floor(x: real(64)): real(64) do return __primitive("math", "floor", real(64), x);
inline proc floor(x: real(32)): real(32) do return __primitive("math", "floor", real(32), x);
inline proc round(x: real(64)): real(64) do return __primitive("math", "round", real(64), x);
inline proc round(x: real(32)): real(32) do return __primitive("math", "round", real(32), x);
inline proc trunc(x: real(64)): real(64) do return __primitive("math", "trunc", real(64), x);
inline proc trunc(x: real(32)): real(32) do return __primitive("math", "trunc", real(32), x);
inline proc sqrt(x: real(64)): real(64) do return __primitive("math", "sqrt", real(64), x);
inline proc sqrt(x: real(32)): real(32) do return __primitive("math", "sqrt", real(32), x);
inline proc cbrt(x: real(64)): real(64) do return __primitive("math", "cbrt", real(64), x);
inline proc cbrt(x: real(32)): real(32) do return __primitive("math", "cbrt", real(32), x);
inline proc abs(x: real(64)): real(64) do return __primitive("math", "fabs", real(64), x);
inline proc abs(x: real(32)): real(32) do return __primitive("math", "fabs", real(32), x);

proc sqrt(param x: real(64)) param: real(64) do return __primitive("math", "sqrt", real(64), x);
proc sqrt(param x: real(32)) param: real(32) do return __primitive("math", "sqrt", real(32), x);
proc abs(param x: real(64)) param: real(64) do return __primitive("math", "fabs", real(64), x);
proc abs(param x: real(32)) param: real(32) do return __primitive("math", "fabs", real(32), x);
proc abs(param x: int(?w)) param do return if x < 0 then -x else x;
proc abs(param x: uint(?w)) param do return x;
inline proc abs(x: int(?w)) do return if x < 0 then -x else x;
inline proc abs(x: uint(?w)) do return x;
inline proc abs(x: imag(64)): real(64) do return abs(x: real(64));
inline proc abs(x: imag(32)): real(32) do return abs(x: real(32));

// These look at the bits, so that --no-ieee-float cannot assume the answer.

private inline proc magnitudeBits(x: real(64)) do return __primitive("bitcast", int(64), x) & 0x7fffffffffffffff;
private inline proc magnitudeBits(x: real(32)) do return __primitive("bitcast", int(32), x) & 0x7fffffff;

inline proc isFinite(x: real(64)): bool do return magnitudeBits(x) < magnitudeBits(inf: real(64));
inline proc isFinite(x: real(32)): bool do return magnitudeBits(x) < magnitudeBits(inf: real(32));
inline proc isInf(x: real(64)): bool do return magnitudeBits(x) == magnitudeBits(inf: real(64));
inline proc isInf(x: real(32)): bool do return magnitudeBits(x) == magnitudeBits(inf: real(32));
inline proc isNan(x: real(64)): bool do return magnitudeBits(x) > magnitudeBits(inf: real(64));
inline proc isNan(x: real(32)): bool do return magnitudeBits(x) > magnitudeBits(inf: real(32));
inline proc signbit(x: real(64)): bool do return __primitive("bitcast", int(64), x) < 0;
inline proc signbit(x: real(32)): bool do return __primitive("bitcast", int(32), x) < 0;

proc sgn(param x: int(?w)) param: int(8) do return (x > 0): int(8) - (x < 0): int(8);
inline proc sgn(x: int(?w)): int(8) do return (x > 0): int(8) - (x < 0): int(8);
inline proc sgn(x: uint(?w)): uint(8) do return (x > 0): uint(8);
inline proc sgn(x: real(64)): int(8) do return (x > 0): int(8) - (x < 0): int(8);
inline proc sgn(x: real(32)): int(8) do return (x > 0): int(8) - (x < 0): int(8);

// A remainder with the divisor's sign.

private inline proc flooredRemainder(x, y) {
  const remainder = x % y;
  return if remainder != 0 && (remainder < 0) != (y < 0) then remainder + y else remainder;
}

proc mod(param x: int(64), param y: int(64)) param: int(64) do
  return if x % y != 0 && (x % y < 0) != (y < 0) then x % y + y else x % y;

inline proc mod(x: int(8), y: int(8)): int(8) do return flooredRemainder(x, y);
inline proc mod(x: int(16), y: int(16)): int(16) do return flooredRemainder(x, y);
inline proc mod(x: int(32), y: int(32)): int(32) do return flooredRemainder(x, y);
inline proc mod(x: int(64), y: int(64)): int(64) do return flooredRemainder(x, y);
inline proc mod(x: uint(8), y: uint(8)): uint(8) do return x % y;
inline proc mod(x: uint(16), y: uint(16)): uint(16) do return x % y;
inline proc mod(x: uint(32), y: uint(32)): uint(32) do return x % y;
inline proc mod(x: uint(64), y: uint(64)): uint(64) do return x % y;
inline proc mod(x: real(64), y: real(64)): real(64) do return x - y * floor(x / y);
inline proc mod(x: real(32), y: real(32)): real(32) do return x - y * floor(x / y);

private inline proc isWithin(x, y, relTol: real, absTol: real): bool {
  if __primitive("checks", "bounds") {
    if relTol < 0 || absTol < 0 then __primitive("halt", "halt reached - isClose() needs tolerances of at least 0");
  }
  const distance = abs(x - y);
  return x == y || (isFinite(distance) && (distance <= absTol || distance <= relTol * max(abs(x), abs(y))));
}

proc isClose(x: real(64), y: real(64), relTol = 1e-5, absTol = 0.0): bool do
  return isWithin(x, y, relTol, absTol);

proc isClose(x: complex(128), y: complex(128), relTol = 1e-5, absTol = 0.0): bool do
  return isWithin(x, y, relTol, absTol);

// Complex numbers

inline proc _complexOf(re: real(?w), im: real(w)): complex(2 * w) {
  var z: complex(2 * w);
  z.re = re;
  z.im = im;
  return z;
}

inline proc abs(x: complex(?w)): real(w / 2) do return __primitive("math", "hypot", real(w / 2), x.re, x.im);
inline proc phase(x: complex(?w)): real(w / 2) do return __primitive("math", "atan2", real(w / 2), x.im, x.re);
inline proc conj(x: complex(?w)): complex(w) do return _complexOf(x.re, -x.im);
inline proc conj(x: imag(?w)): imag(w) do return (-(x: real(w))): imag(w);
inline proc conj(x: real(?w)): real(w) do return x;
inline proc conj(x: int(?w)): int(w) do return x;
inline proc conj(x: uint(?w)): uint(w) do return x;

inline proc _withSignOf(size: real(?w), sign: real(w)): real(w) do
  return __primitive("math", "copysign", real(w), size, sign);

proc riemProj(x: complex(?w)): complex(w) {
  if isInf(x.re) || isInf(x.im) then return _complexOf(inf: real(w / 2), _withSignOf(0: real(w / 2), x.im));
  return x;
}

proc sqrt(x: complex(?w)): complex(w) {
  if isInf(x.im) then return _complexOf(abs(x.im), x.im);
  if x.re == 0 && x.im == 0 then return _complexOf(abs(x.re), x.im);
  // The larger part first; the other follows without cancellation.
  const larger = sqrt(abs(x.re) / 2 + abs(x) / 2), smaller = abs(x.im) / (2 * larger);
  if x.re >= 0 then return _complexOf(larger, _withSignOf(smaller, x.im));
  return _complexOf(smaller, _withSignOf(larger, x.im));
}

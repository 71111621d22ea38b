// Arithmetic on complex and imaginary numbers. Each width has concrete overloads, so that implicit conversions and
// promotion apply to them.

record _complex {
  param width;
  var re, im: real(width / 2);
}

// `re` and `im` have the same real type.
inline proc _makeComplex(re, im) do return new _complex(2 * __primitive("bits", re.type), re, im);

inline proc _complexProduct(a, b) do return _makeComplex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);

// Smith's method: scaling by the divisor's larger part avoids overflow in its squared magnitude.
proc _complexQuotient(a, b) {
  if max(b.re, -b.re) >= max(b.im, -b.im) {
    if b.im == 0 then return _makeComplex(a.re / b.re, a.im / b.re);
    const ratio = b.im / b.re;
    const scale = b.re + b.im * ratio;
    return _makeComplex((a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale);
  }
  const ratio = b.re / b.im;
  const scale = b.re * ratio + b.im;
  return _makeComplex((a.re * ratio + a.im) / scale, (a.im * ratio - a.re) / scale);
}

proc _complexPower(base, exponent) {
  type t = base.type;
  if isIntegralType(exponent.type) {
    if exponent < 0 then return 1: t / _powerBySquaring(base, (-(exponent: int)): uint);
    return _powerBySquaring(base, exponent: uint);
  } else {
    type part = base.re.type;
    const power = exponent: t;
    if base == 0: t then return if power == 0: t then 1: t else 0: t;
    const radius = __primitive("math", "hypot", part, base.re, base.im);
    const logarithm = _makeComplex(__primitive("math", "log", part, radius),
                                   __primitive("math", "atan2", part, base.im, base.re));
    const z = _complexProduct(power, logarithm);
    const magnitude = __primitive("math", "exp", part, z.re);
    return _makeComplex(magnitude * __primitive("math", "cos", part, z.im),
                        magnitude * __primitive("math", "sin", part, z.im));
  }
}

// Casts

inline operator :(x: bool, type t) where isComplexType(t) do return x: real: t;
inline operator :(x: enum, type t) throws where isComplexType(t) do return x: real: t;

inline operator :(x: numeric, type t) where isComplexType(t) {
  type part = real(t.width / 2);
  if isComplexType(x.type) then return _makeComplex(x.re: part, x.im: part);
  else if isImagType(x.type) then return _makeComplex(0: part, x: part);
  else return _makeComplex(x: part, 0: part);
}

inline operator :(parts: _tuple, type t) where isComplexType(t) && parts.size == 2 {
  if !isCoercible(parts(0).type, real) || !isCoercible(parts(1).type, real) then
    __primitive("error", "only a pair of integers or reals can be cast to ", t: string);
  type part = real(t.width / 2);
  return _makeComplex(parts(0): part, parts(1): part);
}

inline operator :(z: _complex(?), type t) where isIntegralType(t) || isFloatType(t) {
  if isImagType(t) then return z.im: t; else return z.re: t;
}

// These hide the comparisons that every record gets.

operator <(a: _complex(?), b: _complex(?)) do _refuseOrder();
operator <=(a: _complex(?), b: _complex(?)) do _refuseOrder();
operator >(a: _complex(?), b: _complex(?)) do _refuseOrder();
operator >=(a: _complex(?), b: _complex(?)) do _refuseOrder();

proc _refuseOrder() do __primitive("error", "complex numbers have no order; compare abs() or a part of each");

// complex(128)

inline operator +(a: complex(128)) do return a;
inline operator -(a: complex(128)) do return _makeComplex(-a.re, -a.im);
inline operator +(a: complex(128), b: complex(128)) do return _makeComplex(a.re + b.re, a.im + b.im);
inline operator +(a: complex(128), b: real(64)) do return _makeComplex(a.re + b, a.im);
inline operator +(a: real(64), b: complex(128)) do return _makeComplex(a + b.re, b.im);
inline operator -(a: complex(128), b: complex(128)) do return _makeComplex(a.re - b.re, a.im - b.im);
inline operator -(a: complex(128), b: real(64)) do return _makeComplex(a.re - b, a.im);
inline operator -(a: real(64), b: complex(128)) do return _makeComplex(a - b.re, -b.im);
inline operator *(a: complex(128), b: complex(128)) do return _complexProduct(a, b);
inline operator *(a: complex(128), b: real(64)) do return _makeComplex(a.re * b, a.im * b);
inline operator *(a: real(64), b: complex(128)) do return _makeComplex(a * b.re, a * b.im);
inline operator /(a: complex(128), b: complex(128)) do return _complexQuotient(a, b);
inline operator /(a: complex(128), b: real(64)) do return _makeComplex(a.re / b, a.im / b);
inline operator ==(a: complex(128), b: complex(128)) do return a.re == b.re && a.im == b.im;
inline operator !=(a: complex(128), b: complex(128)) do return a.re != b.re || a.im != b.im;

// imag(64)

inline operator +(a: imag(64)) do return a;
inline operator -(a: imag(64)) do return (-(a: real(64))): imag(64);
operator -(param a: imag(64)) param do return (-(a: real(64))): imag(64);
inline operator +(a: imag(64), b: imag(64)) do return (a: real(64) + b: real(64)): imag(64);
inline operator +(a: imag(64), b: real(64)) do return _makeComplex(b, a: real(64));
inline operator +(a: real(64), b: imag(64)) do return _makeComplex(a, b: real(64));
inline operator -(a: imag(64), b: imag(64)) do return (a: real(64) - b: real(64)): imag(64);
inline operator -(a: imag(64), b: real(64)) do return _makeComplex(-b, a: real(64));
inline operator -(a: real(64), b: imag(64)) do return _makeComplex(a, -(b: real(64)));
inline operator *(a: imag(64), b: imag(64)) do return -(a: real(64) * b: real(64));
inline operator *(a: imag(64), b: real(64)) do return (a: real(64) * b): imag(64);
inline operator *(a: real(64), b: imag(64)) do return (a * b: real(64)): imag(64);
inline operator /(a: imag(64), b: imag(64)) do return a: real(64) / b: real(64);
inline operator /(a: imag(64), b: real(64)) do return (a: real(64) / b): imag(64);
inline operator /(a: real(64), b: imag(64)) do return (-a / b: real(64)): imag(64);
inline operator ==(a: imag(64), b: imag(64)) do return a: real(64) == b: real(64);
inline operator !=(a: imag(64), b: imag(64)) do return a: real(64) != b: real(64);
inline operator <(a: imag(64), b: imag(64)) do return a: real(64) < b: real(64);
inline operator <=(a: imag(64), b: imag(64)) do return a: real(64) <= b: real(64);
inline operator >(a: imag(64), b: imag(64)) do return a: real(64) > b: real(64);
inline operator >=(a: imag(64), b: imag(64)) do return a: real(64) >= b: real(64);

operator +(param a: imag(64), param b: imag(64)) param do return (a: real + b: real): imag;
operator -(param a: imag(64), param b: imag(64)) param do return (a: real - b: real): imag;
operator *(param a: imag(64), param b: imag(64)) param do return -(a: real * b: real);
operator *(param a: imag(64), param b: real(64)) param do return (a: real * b): imag;
operator *(param a: real(64), param b: imag(64)) param do return (a * b: real): imag;
operator /(param a: imag(64), param b: imag(64)) param do return a: real / b: real;
operator /(param a: imag(64), param b: real(64)) param do return (a: real / b): imag;
operator /(param a: real(64), param b: imag(64)) param do return (-a / b: real): imag;
operator ==(param a: imag(64), param b: imag(64)) param do return a: real == b: real;
operator !=(param a: imag(64), param b: imag(64)) param do return a: real != b: real;

// complex(64)

inline operator +(a: complex(64)) do return a;
inline operator -(a: complex(64)) do return _makeComplex(-a.re, -a.im);
inline operator +(a: complex(64), b: complex(64)) do return _makeComplex(a.re + b.re, a.im + b.im);
inline operator +(a: complex(64), b: real(32)) do return _makeComplex(a.re + b, a.im);
inline operator +(a: real(32), b: complex(64)) do return _makeComplex(a + b.re, b.im);
inline operator -(a: complex(64), b: complex(64)) do return _makeComplex(a.re - b.re, a.im - b.im);
inline operator -(a: complex(64), b: real(32)) do return _makeComplex(a.re - b, a.im);
inline operator -(a: real(32), b: complex(64)) do return _makeComplex(a - b.re, -b.im);
inline operator *(a: complex(64), b: complex(64)) do return _complexProduct(a, b);
inline operator *(a: complex(64), b: real(32)) do return _makeComplex(a.re * b, a.im * b);
inline operator *(a: real(32), b: complex(64)) do return _makeComplex(a * b.re, a * b.im);
inline operator /(a: complex(64), b: complex(64)) do return _complexQuotient(a, b);
inline operator /(a: complex(64), b: real(32)) do return _makeComplex(a.re / b, a.im / b);
inline operator ==(a: complex(64), b: complex(64)) do return a.re == b.re && a.im == b.im;
inline operator !=(a: complex(64), b: complex(64)) do return a.re != b.re || a.im != b.im;

// imag(32)

inline operator +(a: imag(32)) do return a;
inline operator -(a: imag(32)) do return (-(a: real(32))): imag(32);
operator -(param a: imag(32)) param do return (-(a: real(32))): imag(32);
inline operator +(a: imag(32), b: imag(32)) do return (a: real(32) + b: real(32)): imag(32);
inline operator +(a: imag(32), b: real(32)) do return _makeComplex(b, a: real(32));
inline operator +(a: real(32), b: imag(32)) do return _makeComplex(a, b: real(32));
inline operator -(a: imag(32), b: imag(32)) do return (a: real(32) - b: real(32)): imag(32);
inline operator -(a: imag(32), b: real(32)) do return _makeComplex(-b, a: real(32));
inline operator -(a: real(32), b: imag(32)) do return _makeComplex(a, -(b: real(32)));
inline operator *(a: imag(32), b: imag(32)) do return -(a: real(32) * b: real(32));
inline operator *(a: imag(32), b: real(32)) do return (a: real(32) * b): imag(32);
inline operator *(a: real(32), b: imag(32)) do return (a * b: real(32)): imag(32);
inline operator /(a: imag(32), b: imag(32)) do return a: real(32) / b: real(32);
inline operator /(a: imag(32), b: real(32)) do return (a: real(32) / b): imag(32);
inline operator /(a: real(32), b: imag(32)) do return (-a / b: real(32)): imag(32);
inline operator ==(a: imag(32), b: imag(32)) do return a: real(32) == b: real(32);
inline operator !=(a: imag(32), b: imag(32)) do return a: real(32) != b: real(32);
inline operator <(a: imag(32), b: imag(32)) do return a: real(32) < b: real(32);
inline operator <=(a: imag(32), b: imag(32)) do return a: real(32) <= b: real(32);
inline operator >(a: imag(32), b: imag(32)) do return a: real(32) > b: real(32);
inline operator >=(a: imag(32), b: imag(32)) do return a: real(32) >= b: real(32);

// Compound assignments

inline operator +=(ref a: numeric, b: numeric) where isComplexType(a.type) || isImagType(a.type) {
  a = a + b;
}

inline operator -=(ref a: numeric, b: numeric) where isComplexType(a.type) || isImagType(a.type) {
  a = a - b;
}

inline operator *=(ref a: numeric, b: numeric) where isComplexType(a.type) || isImagType(a.type) {
  a = a * b;
}

inline operator /=(ref a: numeric, b: numeric) where isComplexType(a.type) || isImagType(a.type) {
  a = a / b;
}

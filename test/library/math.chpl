// Every function of Math and AutoMath, at both widths. The expected values are those of Python's math and cmath.

use Math;

proc show(values...) {
  for param i in 0..<values.size do
    writef(if isComplexValue(values(i)) then "%s%.4dz" else "%s%.4dr", if i > 0 then ", " else "", values(i));
  writeln();
}

proc reals(x) {
  show(sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, -x));
  show(sinh(x), cosh(x), tanh(x), asinh(x), acosh(x + 1), atanh(x));
  show(exp(x), exp2(x), expm1(x), log(x), ln(x), log2(x), log10(x), log1p(x));
  show(erf(x), erfc(x), gamma(x), tgamma(x), lnGamma(x), lgamma(x));
  show(sqrt(x), cbrt(x), hypot(x, x), ldExp(x, 3), fma(x, x, x), abs(-x), mod(-x, 2 * x + 1));
  show(ceil(x), floor(-x), round(x + 2), trunc(-x - 1), nearbyint(x + 2), rint(x + 3));
  show(j0(x), j1(x), y0(x), y1(x), jn(2, x), yn(2, x));
  compilerAssert(sin(x).type == x.type && abs(x).type == x.type);
}

proc complexes(z) {
  show(sin(z), cos(z), tan(z), asin(z), acos(z), atan(z));
  show(sinh(z), cosh(z), tanh(z), asinh(z), acosh(z), atanh(z));
  show(exp(z), log(z), ln(-z), sqrt(z), sqrt(-z), conj(z), riemProj(z), abs(z), phase(z));
}

reals(0.5);
reals(0.5: real(32));
complexes(0.5 - 1.5i);
complexes((0.5 - 1.5i): complex(64));
show(e, log2E, log10E, ln2, ln10, pi, halfPi, quarterPi);
show(reciprPi, twiceReciprPi, twiceReciprSqrtPi, sqrt2, reciprSqrt2);

var (n, small, u) = (-7, 12: int(32), 9: uint);
writeln((abs(n), abs(u), abs(-2.0i), sgn(n), sgn(u), sgn(-0.5), sgn(3), conj(n), conj(2.0i)));
writeln((mod(n, 3), mod(7, -3), mod(small, 5), mod(u, 4), gcd(n * 6, 28), gcd(small, 18), gcd(u, 6)));
writeln((divCeil(n, 2), divFloor(n, 2), divCeil(7, 2), divFloor(-7, 2), divCeilPos(u, 2), divFloorPos(small, 5)));
writeln((log2(small), log2(u), log2(1024), logBasePow2(4096, 4), sqrt(small * 3), exp(0), sqrt(16), ceil(n)));
writeln((isNan(nan), isNan(inf), isInf(-inf), isFinite(inf), isFinite(1: real(32)), signbit(-0.0), signbit(nan)));
writeln((isClose(1.0, 1.000001), isClose(1.0, 1.1), isClose(0.0, 1e-9, absTol=1e-8), isClose(1, 1), isClose(1i, 1i)));
writeln(sqrt([1.0, 4.0]), " ", abs([-1, 2]), " ", Math.pi > 3);

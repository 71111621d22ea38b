// Each function of Math gives the host's value in a kernel, within a few units of rounding, at both widths.
use Math;

config const n = 64;

// `x` is between 0 and 1.
proc values(x: ?t) {
  const big = 1 + 7 * x, z = (x, big): complex(2 * numBits(t));
  return (sin(big), cos(big), tan(x), asin(x), acos(x), atan(big), atan2(x, big), sinh(big), cosh(big), tanh(x),
          asinh(big), acosh(big), atanh(x), exp(big), exp2(big), expm1(x), log(big), ln(x), log2(big), log10(big),
          log1p(x), erf(x), erfc(big), gamma(big), tgamma(x), lnGamma(big), lgamma(x), j0(big), j1(big), y0(big),
          y1(big), nearbyint(big), rint(big), ceil(big), floor(big), round(big), trunc(-big), hypot(x, big),
          ldExp(x, 3), fma(x, big, x), sqrt(big), cbrt(big), big ** x, big ** 3, mod(big, 0.75: t), abs(-x),
          abs(z), phase(z), sqrt(z).im, exp(z).re, log(z).im, sin(z).re, tanh(z).im, acos(z).re, atan(z).im);
}

proc check(type t, tolerance: real) {
  type row = values(0.5: t).type;
  var Got: [1..n] row;
  on here.gpus[0] {
    var A: [1..n] row;
    @assertOnGpu
    foreach i in 1..n do A[i] = values(i: t / (n + 1): t);
    Got = A;
  }
  for i in 1..n do
    for (got, expected, position) in zip(Got[i], values(i: t / (n + 1): t), 0..) do
      if !(abs(got - expected) <= tolerance * max(1, abs(expected))) then
        writeln("value ", position, " of row ", i, " is ", got, ", not ", expected);
  writeln(t: string, ": ", row.size, " functions");
}

check(real(64), 1e-11);
check(real(32), 2e-5);

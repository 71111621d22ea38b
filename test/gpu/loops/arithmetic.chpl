// Kernels give the host's results for every pair of some awkward operands.
proc operations(a: ?t, b: t) where isIntegralType(t) {
  const d = if b == 0 || (isIntType(t) && b == (-1): t) then 1: t else b;
  const s = (b: uint % numBits(t)): t;
  return (a / d, a % d, mod(a, d), a << s, a >> s, a * b, a - b, ~a & b, min(a, b), a ** (s & 3), a: real(32), a: real,
          a: uint(16), a: int(8), a: uint, a: bool, a < b);
}

proc operations(a: ?t, b: t) where isRealType(t) {
  return (a / b, sqrt(abs(a)), a + b, a * b, floor(a), ceil(a), max(a, b), a: real(32), a: real, a <= b,
          (if abs(a) < 1e9 then a else 0): int(32));
}

proc check(Operands: [] ?t) {
  const Pairs = {Operands.domain.dim(0), Operands.domain.dim(0)};
  var Results: [Pairs] operations(Operands[0], Operands[0]).type;
  on here.gpus[0] do @assertOnGpu forall (i, j) in Pairs do Results[i, j] = operations(Operands[i], Operands[j]);
  var wrong = 0;
  for (i, j) in Pairs do if Results[i, j] != operations(Operands[i], Operands[j]) then wrong += 1;
  writeln(t: string, ": ", wrong, " wrong");
}

proc integers(type t) do return [0: t, 1: t, 7: t, (-1): t, (-7): t, 100: t, min(t), max(t), max(t) / 3];
proc reals(type t) do return [1: t, -3: t, 0.1: t, 2.5: t, -7.75: t, 1e-40: t, 3e38: t, 123456.789: t];

check(integers(int(8)));
check(integers(uint(16)));
check(integers(int(32)));
check(integers(uint(32)));
check(integers(int));
check(integers(uint));
check(reals(real(32)));
check(reals(real));

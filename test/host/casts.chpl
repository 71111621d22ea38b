// A real is truncated towards zero, saturates beyond an integer type's range, and becomes zero if it is a NaN.
config const one = 1.0;

proc show(type t, type from) {
  const edge = 2.0 ** (numBits(t) - 1);
  for x in [-2.75, 2.75, -edge, edge, -2 * edge, 1e30, -inf, inf, nan] do write((x * one): from: t, ";");
  writeln();
}

show(int(8), real);
show(int(16), real(32));
show(int(32), real);
show(int, real);
show(int, real(32));

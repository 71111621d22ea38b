// A real beyond an integer type's range saturates, and a NaN becomes zero, in a kernel as on the host.
proc convert(type from, type to) {
  const Reals = [nan, inf, -inf, 1e30, -1e30, 2.9, -2.9]: from;
  on here.gpus[0] {
    const X = Reals;
    const Y = X: to;
    const Found = Y;
    writeln(Found);
  }
}

convert(real, int);
convert(real(32), int(32));
convert(real, uint(32));
convert(real(32), uint);
convert(real, int(8));

// Kernels call what a header declares `__device__`, and what Chapel's pragma marks.
use CTypes;
require "device_functions.h";

extern record interval { var low, high: real(32); }
extern proc cube(x: int): int;
extern proc widened(i: interval, by_: real(32)): interval;
extern proc halve(ref x: real);
extern proc row_sum(row: c_ptrConst(real), n: c_int): real;
pragma "codegen for CPU and GPU" extern proc TWICE(x: int): int;

on here.gpus[0] {
  var cubes: [1..4] int, widths, sums: [1..4] real;
  var table: [1..4, 1..3] real = [(i, j) in {1..4, 1..3}] i * j;
  @assertOnGpu
  foreach i in 1..4 {
    cubes[i] = TWICE(cube(i));
    const wide = widened(new interval(0, 1), i: real(32));
    var width: real = wide.high - wide.low;
    halve(width);
    widths[i] = width;
    sums[i] = row_sum(c_ptrToConst(table[i, 1]), 3);
    halve(sums[i]);
  }
  writeln(cubes, "\n", widths, "\n", sums);
}
writeln(cube(5));

on here.gpus[0] {
  const halves = allocate(real, 4, clear=true);
  @assertOnGpu
  foreach i in 1..3 {
    halves[i] = i;
    halve(halves[i]);
  }
  writeln(row_sum(halves, 4));
  deallocate(halves);
}

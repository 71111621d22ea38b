// Each gpuAtomic procedure gives the same totals in a kernel and in a host loop, and returns the old value.
use GPU;

config const n = 1000;

proc arithmetic(type t) {
  var Cell: [0..5] t = [0: t, 5000: t, 5000: t, 0: t, 0: t, 0: t];
  forall i in 1..n with (ref Cell) {
    gpuAtomicAdd(Cell[0], i: t);
    gpuAtomicSub(Cell[1], 2: t);
    gpuAtomicMin(Cell[2], (i + 10): t);
    gpuAtomicMax(Cell[3], i: t);
    // Each value is displaced once, but for the last.
    gpuAtomicAdd(Cell[5], gpuAtomicExch(Cell[4], i: t));
  }
  writeln(t: string, ": ", Cell[0]: int, " ", Cell[1]: int, " ", Cell[2]: int, " ", Cell[3]: int, " ",
          (Cell[4] + Cell[5]): int);
}

proc bitwise(type t) {
  var Cell: [0..4] t = [0xffff: t, 0: t, 0: t, 0: t, 0: t];
  forall i in 1..n with (ref Cell) {
    gpuAtomicAnd(Cell[0], ~(1: t << (i % 12)));
    gpuAtomicOr(Cell[1], 1: t << (i % 7));
    gpuAtomicXor(Cell[2], i: t);
    if gpuAtomicCAS(Cell[3], 0: t, i: t) == 0 then gpuAtomicAdd(Cell[4], 1: t);
  }
  writeln(t: string, ": ", Cell[0..2], " ", Cell[4]);
}

proc counters() {
  var Cell: [0..1] uint(32);
  forall 1..n with (ref Cell) {
    gpuAtomicInc(Cell[0], 6: uint(32));
    gpuAtomicDec(Cell[1], 6: uint(32));
  }
  writeln(Cell);
}

for place in (here.gpus[0], here) do on place {
  arithmetic(int(32));
  arithmetic(uint);
  arithmetic(real(32));
  arithmetic(real);
  bitwise(uint(32));
  bitwise(int);
  counters();
}

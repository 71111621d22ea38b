// Kernels follow C pointers to wherever they lead, and the host follows those that kernels make.
use CTypes, GPU;

record span { var start: c_ptr(int); var size: int; }
var shared4 = (1, 2, 3, 4);

proc scale(p: c_ptr(int), count: int) {
  if count > 2 then scale(p + 2, count - 2);
  @assertOnGpu foreach i in 0..<min(count, 2) do p[i] *= 10;
}

proc main() {
  var OnHost = [1, 2, 3, 4];
  var onStack = (1, 2, 3, 4);
  on here.gpus[0] {
    var A = [1, 2, 3, 4];
    scale(c_ptrTo(A), 4);
    scale(c_ptrTo(OnHost[1]), 3);
    scale(c_ptrTo(onStack(0)), 4);
    scale(c_ptrTo(shared4(2)), 2);
    writeln(A, " | ", OnHost, " | ", onStack, " | ", shared4);

    var Spans = [new span(c_ptrTo(A), 4), new span(c_ptrTo(OnHost), 2), new span(c_ptrTo(onStack(0)), 3)];
    var Sums: [0..2] int;
    @assertOnGpu forall (s, sum) in zip(Spans, Sums) do for k in 0..<s.size do sum += s.start[k];
    writeln(Sums);

    var Made: [0..3] c_ptr(int);
    @assertOnGpu forall i in 0..3 do Made[i] = if i < 2 then c_ptrTo(A[i]) else c_ptrTo(OnHost[i]);
    for p in Made do p.deref() += 1;
    writeln(A, " | ", OnHost);

    const second = c_ptrTo(A[1]);
    @assertOnGpu forall i in 0..2 do Sums[i] = (c_ptrTo(A[i]) == second): int;
    writeln(Sums);

    const fromHost = c_ptrTo(OnHost[1]);
    @assertOnGpu forall i in 0..2 do Sums[i] = second[i] + fromHost[i];
    writeln(Sums);

    const Names = ["first".c_str(), "second".c_str()];
    @assertOnGpu foreach i in 1..1 do gpuWriteln(Names[i]);
  }
}

// A first kernel: the loop runs on the GPU because of where it is, not how it is written.

config const n = 8;

on here.gpus[0] {
  // Declared here, so the elements are in the GPU's memory.
  var Squares: [1..n] int;

  // One thread for each index. The attribute makes it an error if that were not so.
  @assertOnGpu
  forall i in 1..n with (ref Squares) do Squares[i] = i * i;

  // Whole-array statements and reductions are kernels too.
  Squares += 1;
  writeln(Squares);
  writeln("sum: ", + reduce Squares);
}

// Finds the steady temperature of a square plate by Jacobi iteration, on a GPU.
//
// The top edge is held at 100 degrees and the other three at 0. Each step replaces every inner
// point by the mean of its four neighbours, until no point changes by more than `tolerance`.
//
//   steeple run examples/jacobi.chpl -- --n=255 --tolerance=1e-5

config const n = 31,             // inner points along each side
             tolerance = 1e-4;

on here.gpus[0] {
  // Arrays declared here live in the GPU's memory, and loops over them become kernels.
  const Plate = {0..n+1, 0..n+1}, Inner = {1..n, 1..n};
  var Temp, Next: [Plate] real;

  forall j in 1..n with (ref Temp, ref Next) {
    Temp[0, j] = 100.0;
    Next[0, j] = 100.0;
  }

  var steps = 0, change: real;
  do {
    change = 0.0;
    forall (i, j) in Inner with (ref Next, max reduce change) {
      Next[i, j] = (Temp[i-1, j] + Temp[i+1, j] + Temp[i, j-1] + Temp[i, j+1]) / 4;
      change reduce= abs(Next[i, j] - Temp[i, j]);
    }
    Temp <=> Next;
    steps += 1;
  } while change > tolerance;

  // By symmetry, the exact answer at the centre is a quarter of 100.
  const middle = (n + 1) / 2;
  writeln("converged after ", steps, " steps");
  writef("centre temperature: %.3dr\n", Temp[middle, middle]);
  writef("mean temperature: %.3dr\n", (+ reduce Temp[Inner]) / Inner.size);
}

// The cpu device reports threads that wait at different barriers, which on a GPU is undefined.
use GPU;

on here.gpus[0] {
  var A: [0..<64] int;
  @gpu.blockSize(64)
  foreach i in A.domain {
    if i < 40 {
      syncThreads();
      A[i] = 1;
    } else {
      A[i] = 2;
      syncThreads();
    }
  }
}

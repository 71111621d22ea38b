// Each GPU gets its share, and arrays move between them.
use RangeChunk;

var Whole: [1..9] int;
coforall (gpu, part) in zip(here.gpus, chunks(1..9, here.gpus.size)) do on gpu {
  var Share: [part] int;
  @assertOnGpu forall i in part do Share[i] = 10 * gpu.gpuId + i;
  Whole[part] = Share;
}
writeln(Whole);

on here.gpus[0] var A: [1..9] int = Whole;
on here.gpus[1] var B: [1..3] int;
B = A[1..9 by 4];
on here.gpus[2] do @assertOnGpu forall i in 1..3 do A[i] += B[i];
writeln(A[1..3], " ", A.locale, " ", B.locale);

on B do @assertOnGpu forall b in B do b = here.gpuId;
on here.gpus[2] var C: [1..3] int = 7;
B <=> C;
writeln(B, " ", C, " ", B.locale);

proc leaveEarly() throws {
  for gpu in here.gpus do on gpu do if gpu.gpuId == 1 then throw new Error();
}
try { leaveEarly(); } catch { writeln(here); }

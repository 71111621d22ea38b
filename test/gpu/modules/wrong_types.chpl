// What a procedure cannot take is an error at the call or its loop.
use GPU;

config param mistake = 0;
var small: int(8), Numbers = [1.0i + 2], Grid: [1..2, 1..2] int;
if mistake == 1 then gpuAtomicAdd(small, 1: int(8));
if mistake == 2 then gpuSumReduce(Numbers);
if mistake == 3 then gpuSort(Grid);
if mistake == 4 then on here.gpus[0] do
  foreach element in Grid do element = createSharedArray(int, 100_000)[element];

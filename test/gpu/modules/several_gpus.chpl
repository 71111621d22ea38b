// Each of several GPUs does its share, and copies to its neighbour.
use GPU;

config const n = 500;
const count = here.gpus.size;
writeln(here.gpus);

var Totals: [0..<count] int;
coforall gpu in here.gpus with (ref Totals) do on gpu {
  const id = here.gpuId;
  var Mine: [1..n] int;
  @assertOnGpu
  foreach i in 1..n do Mine[i] = i * (id + 1);
  on here.parent.gpus[(id + 1) % count] {
    const Copy = Mine;
    Totals[here.gpuId] = gpuSumReduce(Copy);
  }
}
writeln(Totals);

if canAccessPeer(here.gpus[0], here.gpus[1]) then setPeerAccess(here.gpus[0], here.gpus[1], true);
on here.gpus[1] var Elsewhere = [2, 1];
on here.gpus[2] do gpuSort(Elsewhere);

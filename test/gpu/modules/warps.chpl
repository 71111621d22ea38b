// Shuffles and votes, for warps of any size. Each line counts the threads with a wrong answer.
use GPU;

config const n = 256;

on here.gpus[0] {
  var Wrong: [0..<8] int;
  const lanesOnHost = deviceAttributes(here).warpSize;

  @assertOnGpu @gpu.blockSize(128)
  foreach i in 0..<n {
    const lanes = gpuWarpSize(), lane = gpuLaneId(), base = i - i % lanes;
    var sum = i: real, distance = lanes / 2;
    while distance > 0 {
      sum += gpuShuffleXor(sum, distance);
      distance /= 2;
    }
    var scratch = createSharedArray(int, 128);
    scratch[i % 128] = -i;
    syncWarp();

    const (any, none, all, notAll) = (gpuAny(lane == 9), gpuAny(i < 0), gpuAll(i >= 0), gpuAll(lane != 9));
    const right = (lanes == lanesOnHost && lane == i % lanes,
                   gpuShuffle(i << 40, 3) == (base + 3) << 40,
                   gpuShuffleUp(i: int(32), 2) == (if lane < 2 then i else i - 2),
                   gpuShuffleDown(i: real(32), 5) == (if lane + 5 < lanes then i + 5 else i): real(32),
                   sum == lanes * base + lanes * (lanes - 1) / 2,
                   gpuBallot(lane == 1 || lane == lanes - 1) == 2 + (1: uint << (lanes - 1)),
                   any && !none && all && !notAll,
                   scratch[(i ^ 1) % 128] == -(i ^ 1));
    for param k in 0..<8 do
      if !right(k) then gpuAtomicAdd(Wrong[k], 1);
  }
  writeln(Wrong);
}

// On the host, each iteration is a warp of its own.
forall i in 7..7 do writeln((gpuWarpSize(), gpuLaneId(), gpuShuffleDown(i, 1), gpuBallot(true), gpuAll(false)));

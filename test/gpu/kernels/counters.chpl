// Atomic updates of small arrays. Launches that count in shared memory have blocks of 512 threads.
use Compare, GPU;

const gpu = here.gpus[0];

proc count(ref Count, const ref Key) {
  startVerboseGpu();
  forall key in Key with (ref Count) do gpuAtomicAdd(Count[key], 1: int(32));
  stopVerboseGpu();
}

proc histogram(n, bins) {
  const Key = [i in 1..n] (pick(i, bins) - 7): int(32);
  var Wanted: [-7..#bins] int(32) = 5;
  for key in Key do Wanted[key] += 1;
  on gpu {
    const K = Key;
    var Count: [Wanted.domain] int(32) = 5;
    count(Count, K);
    expect("histogram " + (n, bins): string, Count, Wanted);
  }
}

histogram(10007, 1);
histogram(10007, 101);
histogram(40009, 8192);
// Too many counters to hold, and too many for the work.
histogram(40009, 8193);
histogram(300, 101);

// Several operations and types, with sums that carry and borrow between their halves, beside a reduction.
{
  const n = 9001, Slots = {1..3, 0..4};
  var Sum, Least: [Slots] int, Most: [1..3] int(32), Bits: [1..3] uint, Weight: [1..3] real, all = 0;
  Least = 1 << 50;
  Most = -1000;
  for i in 1..n {
    const (a, b, x) = (1 + pick(i, 3), pick(i + n, 5), (pick(i, 1001) - 500) * 123456789);
    Sum[a, b] += x - i;
    Least[a, b] = min(Least[a, b], x);
    Most[a] = max(Most[a], -i: int(32));
    Bits[a] ^= x: uint;
    Weight[a] += b / 4.0;
    all += b;
  }
  on gpu {
    var S: [Slots] atomic int, L: [Slots] int = 1 << 50, M: [1..3] int(32) = -1000, B: [1..3] uint;
    var W: [1..3] atomic real, total = 0;
    startVerboseGpu();
    forall i in 1..n with (ref S, ref L, ref M, ref B, ref W, + reduce total) {
      const (a, b, x) = (1 + pick(i, 3), pick(i + n, 5), (pick(i, 1001) - 500) * 123456789);
      S[a, b].add(x);
      S[a, b].sub(i);
      gpuAtomicMin(L[a, b], x);
      gpuAtomicMax(M[a], -i: int(32));
      gpuAtomicXor(B[a], x: uint);
      W[a].add(b / 4.0);
      total += b;
    }
    stopVerboseGpu();
    const Sums = S.read(), Weights = W.read();
    expect("sums", Sums, Sum);
    expect("minima", L, Least);
    expect("maxima", M, Most);
    expect("bits", B, Bits);
    expect("weights", Weights, Weight);
    writeln(total == all);
  }
}

// The old value is used, so every update must reach the one counter.
on gpu {
  var Next: [0..0] int, Taken: [0..<5000] int;
  startVerboseGpu();
  forall 1..5000 with (ref Next, ref Taken) do Taken[gpuAtomicAdd(Next[0], 1)] = 1;
  stopVerboseGpu();
  writeln(Next[0], " ", + reduce Taken);
}

// The counters lie between the keys of one array.
on gpu {
  var Both: [0..<4000] int(32);
  ref Count = Both[1..9 by 2], Key = Both[0..<4000 by 2];
  forall (key, i) in zip(Key, 0..) do key = (1 + i % 5 * 2): int(32);
  count(Count, Key);
  const Found = Count;
  writeln(Found);
}

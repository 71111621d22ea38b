// The GPU module's reductions, scan and sort agree with serial loops on the host.
use GPU, Math;

config const n = 5003;

// Many repeats, and both signs where the type has them.
proc sample(type t, i: int): t {
  const mixed = (i * 2654435761) % 1009;
  if t == bool then return mixed % 3 == 0;
  else if isUintType(t) then return (mixed % 251): t << (i % 3 * (numBits(t) - 8) / 2);
  else if isRealType(t) then return (mixed - 500): t / 4;
  else return (mixed % 201 - 100): t;
}

proc checkReductions(type t) {
  var Host: [7..#n] t;
  for i in Host.domain do Host[i] = sample(t, i);
  var sum: if t == bool then int else t, low = 7, high = 7;
  for i in Host.domain {
    sum += Host[i];
    if Host[i] < Host[low] then low = i;
    if Host[i] > Host[high] then high = i;
  }
  on here.gpus[0] {
    const A = Host;
    writeln(t: string, " reductions: ", gpuSumReduce(A) == sum, " ", gpuMinReduce(A) == Host[low], " ",
            gpuMaxReduce(A) == Host[high], " ", gpuMinLocReduce(A) == (Host[low], low), " ",
            gpuMaxLocReduce(A) == (Host[high], high));
  }
}

proc checkScanAndSort(type t) {
  var Host, Scanned, Sorted: [7..#n] t;
  for i in Host.domain do Host[i] = sample(t, i);
  on here.gpus[0] {
    var A = Host;
    gpuScan(A);
    Scanned = A;
    A = Host;
    gpuSort(A);
    Sorted = A;
  }
  var sum: t, wrongSums, wrongPlaces = 0;
  for i in Host.domain {
    if Scanned[i] != sum then wrongSums += 1;
    sum += Host[i];
    var place = 7;
    for j in Host.domain do
      if Host[j] < Host[i] || Host[j] == Host[i] && j < i then place += 1;
    if Sorted[place] != Host[i] then wrongPlaces += 1;
  }
  writeln(t: string, " scan and sort: ", wrongSums, " ", wrongPlaces);
}

checkReductions(bool);
checkReductions(int);
checkReductions(real(32));
checkScanAndSort(int(16));
checkScanAndSort(uint);
checkScanAndSort(real);

// The GPU module's reductions, scan and sort. On NVIDIA's GPUs, CUB does the work for an array that is one dense
// block of device memory. Everywhere else Chapel's own loops do, with the same results.

// With `false`, compiling needs neither CUDA's headers nor a C++ compiler.
config param gpuUseCub = true;
config param gpuAlwaysFallBackToCpuReduce = false;
config param gpuDebugReduce = false;

// Reductions

proc gpuSumReduce(const ref A: []) do return reduction("sum", A);
proc gpuMinReduce(const ref A: []) do return reduction("min", A);
proc gpuMaxReduce(const ref A: []) do return reduction("max", A);

// These give `(value, index)`: the first of equals, or the first NaN.
proc gpuMinLocReduce(const ref A: []) do return reduction("minloc", A);
proc gpuMaxLocReduce(const ref A: []) do return reduction("maxloc", A);

private proc reduction(param op: string, const ref A: [] ?t) {
  if t != bool && !isIntegralType(t) && !isRealType(t) then
    __primitive("error", "Arrays with ", t: string, " elements cannot be reduced with gpu*Reduce functions");
  var quiet = new untraced();
  if hasCub && !gpuAlwaysFallBackToCpuReduce && A.isRectangular() then
    if suitsCub(A) then return reductionByCub(op, A);
  if op == "sum" then return + reduce A;
  else if op == "min" then return min reduce A;
  else if op == "max" then return max reduce A;
  else if op == "minloc" then return minloc reduce zip(A, A.domain);
  else return maxloc reduce zip(A, A.domain);
}

private proc reductionByCub(param op: string, const ref A: [] ?t) {
  if op == "minloc" || op == "maxloc" {
    var found: (t, int);
    callCub(op, A, __primitive("address", found));
    return (found(0), A.domain.orderToIndex(found(1)));
  } else {
    var result: if op == "sum" && t == bool then int else t;
    callCub(op, A, __primitive("address", result));
    return result;
  }
}

// Scan

// Replaces each element by the sum of those before it.
proc gpuScan(ref gpuArr: [] ?t) where isNumericType(t) && !isComplexType(t) {
  requireVector("gpuScan", gpuArr);
  var quiet = new untraced();
  if hasCub && !isImagType(t) then
    if suitsCub(gpuArr) then return callCub("scan", gpuArr);
  const sums: [0..<gpuArr.size] t = + scan gpuArr;
  forall (element, position) in zip(gpuArr, sums.domain) do
    element = if position == 0 then 0: t else sums[position - 1];
}

// Sorts. All are ascending and stable. The two zeros are equal, and a NaN goes to the end that its sign names.

proc gpuSort(ref gpuInputArr: [] ?t) {
  requireSortable("gpuSort", gpuInputArr);
  if hasCub then
    if suitsCub(gpuInputArr) then return callCub("sort", gpuInputArr);
  parallelRadixSort(gpuInputArr);
}

proc gpuExternSort(ref gpuInputArr: []) do gpuSort(gpuInputArr);

// Each pass sorts by one digit, lowest first. A thread counts the digits in its chunk, a scan of the counts gives the
// place of each chunk's first key with each digit, and the thread moves its keys there in order.
proc parallelRadixSort(ref gpuInputArr: [] ?t, const bitsAtATime = 8, const chunkSize = 512, const noisy = false,
                       const distributed = false) {
  requireSortable("parallelRadixSort", gpuInputArr);
  if bitsAtATime < 1 || bitsAtATime > 16 || chunkSize < 1 then
    __primitive("halt", "halt reached - parallelRadixSort needs 1 to 16 bits at a time, and a positive chunk size");
  const size = gpuInputArr.size;
  if size < 2 then return;

  var quiet = new untraced();
  const chunks = (size - 1) / chunkSize + 1, mask = (1: uint << bitsAtATime) - 1;
  var keys: [0..<size] t = gpuInputArr;
  var moved: [0..<size] t;
  var counts: [0..<(chunks << bitsAtATime)] int;
  const first = rankOf(keys[0]);
  const varyingBits = | reduce [key in keys] rankOf(key) ^ first;

  for shift in 0..<numBits(t) by bitsAtATime {
    if (varyingBits >> shift) & mask == 0 then continue;
    counts = 0;
    foreach chunk in 0..<chunks do
      for i in chunk * chunkSize..<min(size, (chunk + 1) * chunkSize) do
        counts[((rankOf(keys[i]) >> shift) & mask): int * chunks + chunk] += 1;
    var ends = + scan counts;
    foreach chunk in 0..<chunks {
      for i in chunk * chunkSize..<min(size, (chunk + 1) * chunkSize) by -1 {
        const bucket = ((rankOf(keys[i]) >> shift) & mask): int * chunks + chunk;
        ends[bucket] -= 1;
        moved[ends[bucket]] = keys[i];
      }
    }
    keys <=> moved;
  }
  gpuInputArr = keys;
}

// An unsigned number of the key's width, in the key's order.
private inline proc rankOf(key: ?t): uint {
  type bitsType = uint(numBits(t));
  const bits = __primitive("bitcast", bitsType, key): uint, sign = 1: uint << (numBits(t) - 1);
  if isUintType(t) then return bits;
  else if isIntType(t) then return bits ^ sign;
  else return if bits > sign then bits ^ max(bitsType) else bits | sign;
}

private proc requireVector(param name: string, const ref A: []) {
  if !A.isRectangular() || A.rank != 1 then __primitive("error", name, " only supports 1D arrays");
  if !here.isGpu() then __primitive("halt", "halt reached - ", name, " must be run on a gpu locale");
}

private proc requireSortable(param name: string, const ref A: [] ?t) {
  if !isIntegralType(t) && !isRealType(t) then
    __primitive("error", "Arrays with ", t: string, " elements cannot be sorted with ", name);
  requireVector(name, A);
  if A.locale != here then
    halt(name, " must be run on the gpu where its argument array lives (array is on ", A.locale, ", ", name,
         " was called on ", here, ")");
}

// CUB

private param hasCub = gpuUseCub && __primitive("setting", "CHPL_GPU") == "nvidia";

// CUDA 12's CUB counts in 32 bits, and overflows near the limit.
private param maxCubSize = 2_000_000_000;

private proc suitsCub(const ref A: []): bool {
  const layout = A._layout;
  var size = 1;
  for param k in 1..A.rank {
    param d = A.rank - k;
    if layout.step(d) != size || layout.stride(d) < 0 then return false;
    size *= layout.size(d);
  }
  return A.locale.isGpu() && size > 0 && size <= maxCubSize;
}

// The compiler builds runtime/cpp/cub.cu once for each of these names that a program calls.
private proc callCub(param op: string, const ref A: [] ?t, result: c_ptr(void) = nil) {
  param kind = __primitive("type kind", t);
  param name = "steeple_cub_" + op + "_" + kind + (if t == bool then "" else numBits(t): string);
  extern name proc algorithm(elements: c_ptr(void), count: int, result: c_ptr(void), site: uint(32));
  algorithm((A._slot.deref() + A._offset): c_ptr(void), A.size, result, __primitive("site"));
}

// While one lives, GpuDiagnostics does not see this task's launches and copies, as it does not see CUB's.
private extern proc steeple_hide_gpu_work(change: int);

private record untraced {
  proc init() do steeple_hide_gpu_work(1);
  proc deinit() do steeple_hide_gpu_work(-1);
}

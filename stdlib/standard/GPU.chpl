// What a kernel can do beyond ordinary Chapel, and questions about a GPU.
//
// A loop that calls these may also run on the host, where each iteration is a block and a warp of its own.

public use GPUAlgorithms;

private extern proc steeple_gpu_name(id: int(32), site: uint(32)): c_ptrConst(int(8));
private extern proc steeple_gpu_attribute(id: int(32), number: uint(32), site: uint(32)): int;
private extern proc steeple_can_access_peer(id: int(32), peer: int(32), site: uint(32)): bool;
private extern proc steeple_set_peer_access(id: int(32), peer: int(32), enable: bool, site: uint(32));
private extern proc steeple_wait();

// Printing. One call's output stays in one piece.

proc gpuWrite(const args...) do printAll(args.size, (...args), "");
proc gpuWriteln(const args...) do gpuWrite((...args), "\n");

// Takes a C format. The first piece tells the runtime so.
proc gpuWritef(fmt) do gpuWrite("\x01printf", fmt);
proc gpuWritef(fmt, const args...) do gpuWrite("\x01printf", fmt, (...args));

proc gpuPrintTimeDelta(msg, start: uint, stop: uint) do gpuWriteln(msg, stop - start);

// Moves the first `left` arguments to the end, in a form that can be printed. The empty string after them is dropped.
private proc printAll(param left: int, const first, const rest...) {
  if left == 0 then __primitive("print", (...rest));
  else printAll(left - 1, (...rest), printable(first));
}

private proc printable(const x) {
  if __primitive("type kind", x.type) == "pointer" {
    var text: string;
    text._bytes = x: c_ptr(uint(8));
    text._size = _cStringSize(x);
    return text;
  } else {
    return x;
  }
}

// Time

inline proc gpuClock(): uint {
  var cycles: uint;
  if __primitive("in kernel") then cycles = __primitive("clock", uint);
  else haltOffGpu("gpuClock");
  return cycles;
}

proc gpuClocksPerSec(devNum: int): int do return deviceAttributes(here.gpus[devNum]).clockRate * 1000;

// Blocks

inline proc syncThreads() {
  if __primitive("in kernel") then __primitive("barrier", void);
}

inline proc createSharedArray(type eltType, param size): c_ptr(eltType) {
  if size <= 0 then __primitive("error", "a shared array must have a positive size");
  var elements: c_ptr(eltType);
  if __primitive("in kernel") then elements = __primitive("shared_memory", c_ptr(eltType), size: int);
  else haltOffGpu("createSharedArray");
  return elements;
}

inline proc createSharedCArray(type arrayType) ref do return createSharedArray(arrayType, 1).deref();

private inline proc haltOffGpu(param name: string) {
  __primitive("halt", "halt reached - ", name, "() works only in a loop that runs on a GPU");
}

// Warps. All lanes of a warp must reach a shuffle or a vote together.

inline proc syncWarp(mask: uint(32) = 0xffffffff) {
  if __primitive("in kernel") then __primitive("warp_barrier", void, mask);
}

inline proc gpuWarpSize(): int {
  var lanes = 1;
  if __primitive("in kernel") then lanes = __primitive("warp_size", uint(32));
  return lanes;
}

inline proc gpuLaneId(): int {
  var position: uint(32);
  if __primitive("in kernel") {
    for param axis in 0..2 do
      position = position * __primitive("block_size", uint(32), 2 - axis) +
                 __primitive("thread_index", uint(32), 2 - axis);
  }
  return position & (gpuWarpSize() - 1);
}

// The `val` of another lane, or this lane's own if there is no such lane.
inline proc gpuShuffle(val: ?T, lane: int): T {
  requireType(isWordNumber(T), "gpuShuffle", T);
  var result = val;
  if __primitive("in kernel") {
    const source = if lane >= 0 && lane < gpuWarpSize() then lane else gpuLaneId();
    result = __primitive("warp_shuffle", T, val, source: uint(32));
  }
  return result;
}

inline proc gpuShuffleUp(val, delta: int) do return gpuShuffle(val, gpuLaneId() - delta);
inline proc gpuShuffleDown(val, delta: int) do return gpuShuffle(val, gpuLaneId() + delta);
inline proc gpuShuffleXor(val, laneMask: int) do return gpuShuffle(val, gpuLaneId() ^ laneMask);

// A bit for each lane whose `test` is true.
inline proc gpuBallot(test: bool): uint {
  var lanes = test: uint;
  if __primitive("in kernel") then lanes = __primitive("warp_ballot", uint, test);
  return lanes;
}

inline proc gpuAny(test: bool): bool do return gpuBallot(test) != 0;
inline proc gpuAll(test: bool): bool do return !gpuAny(!test);

// Atomics on ordinary variables, in kernels and on the host. Each returns the old value.

inline proc gpuAtomicAdd(ref x: ?T, val: T): T {
  requireType(isWordNumber(T), "gpuAtomicAdd", T);
  return __primitive("atomic_add", T, __primitive("address", x), val);
}

inline proc gpuAtomicSub(ref x: ?T, val: T): T {
  requireType(isWordNumber(T), "gpuAtomicSub", T);
  return __primitive("atomic_sub", T, __primitive("address", x), val);
}

inline proc gpuAtomicExch(ref x: ?T, val: T): T {
  requireType(isWordNumber(T), "gpuAtomicExch", T);
  return __primitive("atomic_exchange", T, __primitive("address", x), val);
}

inline proc gpuAtomicMin(ref x: ?T, val: T): T {
  requireType(isWordNumber(T), "gpuAtomicMin", T);
  return __primitive("atomic_min", T, __primitive("address", x), val);
}

inline proc gpuAtomicMax(ref x: ?T, val: T): T {
  requireType(isWordNumber(T), "gpuAtomicMax", T);
  return __primitive("atomic_max", T, __primitive("address", x), val);
}

inline proc gpuAtomicAnd(ref x: ?T, val: T): T {
  requireType(isWordInteger(T), "gpuAtomicAnd", T);
  return __primitive("atomic_and", T, __primitive("address", x), val);
}

inline proc gpuAtomicOr(ref x: ?T, val: T): T {
  requireType(isWordInteger(T), "gpuAtomicOr", T);
  return __primitive("atomic_or", T, __primitive("address", x), val);
}

inline proc gpuAtomicXor(ref x: ?T, val: T): T {
  requireType(isWordInteger(T), "gpuAtomicXor", T);
  return __primitive("atomic_xor", T, __primitive("address", x), val);
}

// Counts up to `val`, then starts again from 0.
inline proc gpuAtomicInc(ref x: ?T, val: T): T {
  requireType(T == uint(32), "gpuAtomicInc", T);
  return __primitive("atomic_increment", T, __primitive("address", x), val);
}

// Counts down to 0, then starts again from `val`.
inline proc gpuAtomicDec(ref x: ?T, val: T): T {
  requireType(T == uint(32), "gpuAtomicDec", T);
  return __primitive("atomic_decrement", T, __primitive("address", x), val);
}

inline proc gpuAtomicCAS(ref x: ?T, cmp: T, val: T): T {
  requireType(isWordInteger(T), "gpuAtomicCAS", T);
  return __primitive("atomic_compare_exchange", T, __primitive("address", x), cmp, val);
}

private proc isWordInteger(type t) param do return t == int(32) || t == int(64) || t == uint(32) || t == uint(64);
private proc isWordNumber(type t) param do return isWordInteger(t) || isRealType(t);

private inline proc requireType(param isSupported: bool, param name: string, type t) {
  if !isSupported then __primitive("error", name, " does not take values of type ", t: string);
}

// Copies

// A task's copies are queued in order with its kernels, so a handle has nothing to hold.
record GpuAsyncCommHandle {}

proc asyncGpuComm(ref dst: [], src: []): GpuAsyncCommHandle {
  dst = src;
  return new GpuAsyncCommHandle();
}

proc gpuCommWait(handle: GpuAsyncCommHandle) do steeple_wait();

proc canAccessPeer(loc1: locale, loc2: locale): bool do
  return steeple_can_access_peer(gpuNumber(loc1), gpuNumber(loc2), __primitive("site"));

// Lets kernels on `loc1` follow pointers to arrays on `loc2`.
proc setPeerAccess(loc1: locale, loc2: locale, shouldEnable: bool) do
  steeple_set_peer_access(gpuNumber(loc1), gpuNumber(loc2), shouldEnable, __primitive("site"));

// Properties

proc deviceAttributes(loc: locale): DeviceAttributes do return new DeviceAttributes(gpuNumber(loc));

private proc gpuNumber(loc: locale): int(32) {
  if !loc.isGpu() then __primitive("halt", "halt reached - the locale must be a GPU");
  return loc._id;
}

record DeviceAttributes {
  var _id: int(32);

  proc name: string do return try! string.createCopyingBuffer(steeple_gpu_name(_id, __primitive("site")));

  // Every back end takes CUDA's numbers for these.
  proc _attribute(number: uint(32)): int do return steeple_gpu_attribute(_id, number, __primitive("site"));

  proc maxThreadsPerBlock: int do return _attribute(1);
  proc maxBlockDimX: int do return _attribute(2);
  proc maxBlockDimY: int do return _attribute(3);
  proc maxBlockDimZ: int do return _attribute(4);
  proc MaxGridDimX: int do return _attribute(5);
  proc maxGridDimY: int do return _attribute(6);
  proc maxGridDimZ: int do return _attribute(7);
  proc maxSharedMemoryPerBlock: int do return _attribute(8);
  proc totalConstantMemory: int do return _attribute(9);
  proc warpSize: int do return _attribute(10);
  proc maxPitch: int do return _attribute(11);
  proc maximumTexture1dWidth: int do return _attribute(21);
  proc maximumTexture2dWidth: int do return _attribute(22);
  proc maximumTexture2dHeight: int do return _attribute(23);
  proc maximumTexture3dWidth: int do return _attribute(24);
  proc maximumTexture3dHeight: int do return _attribute(25);
  proc maximumTexture3dDepth: int do return _attribute(26);
  proc maxRegistersPerBlock: int do return _attribute(12);
  proc clockRate: int do return _attribute(13);
  proc textureAlignment: int do return _attribute(14);
  proc texturePitch_alignment: int do return _attribute(51);
  proc multiprocessorCount: int do return _attribute(16);
  proc kernelExecTimeout: int do return _attribute(17);
  proc integrated: int do return _attribute(18);
  proc canMapHostMemory: int do return _attribute(19);
  proc computeMode: int do return _attribute(20);
  proc concurrentKernels: int do return _attribute(31);
  proc eccEnabled: int do return _attribute(32);
  proc pciBusId: int do return _attribute(33);
  proc pciDeviceId: int do return _attribute(34);
  proc memoryClockRate: int do return _attribute(36);
  proc globalMemoryBusWidth: int do return _attribute(37);
  proc l2CacheSize: int do return _attribute(38);
  proc maxThreadsPerMultiprocessor: int do return _attribute(39);
  proc computeCapabilityMajor: int do return _attribute(75);
  proc computeCapabilityMinor: int do return _attribute(76);
  proc maxSharedMemoryPerMultiprocessor: int do return _attribute(81);
  proc managedMemory: int do return _attribute(83);
  proc multiGpuBoard: int do return _attribute(84);
  proc pageableMemoryAccess: int do return _attribute(88);
  proc concurrentManagedAccess: int do return _attribute(89);
  proc pageableMemoryAccessUsesHostPageTables: int do return _attribute(100);
  proc directManagedMemAccessFromHost: int do return _attribute(101);
}

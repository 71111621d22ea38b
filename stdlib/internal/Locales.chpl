// The one node, and its GPUs.

private extern proc steeple_here(): int(32);
private extern proc steeple_set_here(id: int(32));
private extern proc steeple_gpu_count(): int;
private extern proc steeple_gpu_locales(): c_ptr(int);
private extern proc steeple_host_name(): c_ptrConst(int(8));
private extern proc steeple_max_task_par(): int;
private extern proc steeple_processor_count(logical: bool, accessible: bool): int;
private extern proc steeple_running_tasks(): int;

record locale {
  // 0 for the host, `n + 1` for GPU `n`.
  var _id: int(32);

  // A GPU has the number of its node.
  inline proc id: int do return 0;
  inline proc isGpu(): bool do return _id != 0;
  inline proc parent: locale do return new locale(0);

  proc gpuId: int {
    if !isGpu() then __primitive("halt", "halt reached - gpuId is defined only for a GPU locale");
    return _id - 1;
  }

  // One array for the whole run. The passes know that what comes from its slot is a GPU.
  proc gpus const ref {
    __primitive("uses gpus");
    const slot = steeple_gpu_locales();
    if __primitive("atomic_load", int, slot) == 0 then _listGpus(slot);
    return (slot: c_ptr(_localeArray(0, 0).type)).deref();
  }

  proc hostname: string do return try! string.createCopyingBuffer(steeple_host_name());
  proc name: string do return hostname + _gpuSuffix();
  proc maxTaskPar: int do return steeple_max_task_par();
  proc numColocales: int do return 1;
  proc numPUs(logical = false, accessible = true): int do return steeple_processor_count(logical, accessible);
  proc runningTasks(): int do return steeple_running_tasks();

  proc _gpuSuffix(): string do return if isGpu() then "-GPU" + gpuId: string else "";

  proc serialize(writer, ref serializer) throws {
    writer.write("LOCALE", id, _gpuSuffix());
  }
}

inline proc _hereId(): int(32) do return steeple_here();
inline proc here: locale do return new locale(_hereId());

const numLocales: int = 1;
const LocaleSpace = {0..<numLocales};
const Locales = _localeArray(0, numLocales);

// An array is one word. If tasks race, the first one's stays.
proc _listGpus(slot: c_ptr(int)) {
  var gpus = _localeArray(1, steeple_gpu_count());
  const word = (__primitive("address", gpus): c_ptr(int)).deref();
  if __primitive("atomic_compare_exchange", int, slot, 0, word) != 0 then __primitive("drop", gpus);
  __primitive("forget", gpus);
}

proc _localeArray(firstId: int, count: int) {
  var locales = _allocateHostArray(count, locale);
  for i in 0..<count do locales._header.data[i] = new locale((firstId + i): int(32));
  return locales;
}

// Leaves the elements uninitialised. An `on` with a parallel loop would give every program a kernel to compile.
proc _allocateHostArray(count: int, type eltType) {
  const home = _hereId();
  steeple_set_here(0);
  var array = _allocateArray({0..<count}, eltType, false);
  steeple_set_here(home);
  return array;
}

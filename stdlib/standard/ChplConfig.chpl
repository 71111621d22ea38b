// The settings that the program was compiled with.

param CHPL_GPU = __primitive("setting", "CHPL_GPU");
param CHPL_GPU_ARCH = __primitive("setting", "CHPL_GPU_ARCH");
param CHPL_GPU_MEM_STRATEGY = __primitive("setting", "CHPL_GPU_MEM_STRATEGY");
param CHPL_LOCALE_MODEL = __primitive("setting", "CHPL_LOCALE_MODEL");
param CHPL_COMM = __primitive("setting", "CHPL_COMM");
param CHPL_NETWORK_ATOMICS = __primitive("setting", "CHPL_NETWORK_ATOMICS");
param CHPL_TASKS = __primitive("setting", "CHPL_TASKS");
param CHPL_HOST_PLATFORM = __primitive("setting", "CHPL_HOST_PLATFORM");
param CHPL_TARGET_PLATFORM = __primitive("setting", "CHPL_TARGET_PLATFORM");
param CHPL_HOST_ARCH = __primitive("setting", "CHPL_HOST_ARCH");
param CHPL_TARGET_ARCH = __primitive("setting", "CHPL_TARGET_ARCH");
param CHPL_TARGET_COMPILER = __primitive("setting", "CHPL_TARGET_COMPILER");

// There is no communication layer to launch or configure.
param CHPL_COMM_SUBSTRATE = "none";
param CHPL_GASNET_SEGMENT = "none";
param CHPL_LAUNCHER = "none";

// Nor is there a choice of these.
param CHPL_LLVM = "system";
param CHPL_TARGET_MEM = "cstdlib";
param CHPL_HOST_MEM = CHPL_TARGET_MEM;
param CHPL_MEM = CHPL_TARGET_MEM;
param CHPL_ATOMICS = "intrinsics";
param CHPL_TIMERS = "generic";
param CHPL_UNWIND = "none";
param CHPL_HWLOC = "none";
param CHPL_GMP = "none";
param CHPL_RE2 = "none";
param CHPL_AUX_FILESYS = "none";

proc compiledForSingleLocale() param do return CHPL_COMM == "none";

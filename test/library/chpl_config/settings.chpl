// The settings are params, and agree with each other.

use ChplConfig;

param isLocal = CHPL_COMM == "none";
writeln((isLocal, compiledForSingleLocale(), CHPL_NETWORK_ATOMICS, CHPL_LAUNCHER, CHPL_COMM_SUBSTRATE));
writeln(CHPL_LOCALE_MODEL == "gpu" || CHPL_GPU == "none", " ", CHPL_TARGET_PLATFORM == CHPL_HOST_PLATFORM);
writeln(CHPL_TARGET_ARCH == CHPL_HOST_ARCH, " ", CHPL_TARGET_COMPILER, " ", CHPL_LLVM, " ", CHPL_GMP);

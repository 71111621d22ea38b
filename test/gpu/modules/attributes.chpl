// What holds for every device's properties.
use GPU;

const it = deviceAttributes(here.gpus[0]);
writeln(it.name != "", " ", it.maxThreadsPerBlock, " ", it.maxBlockDimX, " ", it.maxBlockDimY, " ", it.MaxGridDimX);
writeln(it.warpSize == 32 || it.warpSize == 64, " ", it.maxSharedMemoryPerBlock >= 48 * 1024, " ", it.canMapHostMemory);
writeln(it.multiprocessorCount > 0, " ", it.maxThreadsPerMultiprocessor >= it.maxThreadsPerBlock);
writeln(it.clockRate * 1000 == gpuClocksPerSec(0), " ", it.directManagedMemAccessFromHost <= 1);

// Stands in for libamdhip64. HIP's own header checks each signature and supplies each constant and structure.
//
// It moves memory and finds symbols in code objects, but runs no kernel. It ends the program at a call that HIP would
// refuse, and writes the others to hip.log. GPUS lists the target of each GPU. TRAP makes the first kernel halt, and
// says how the host learns of it: `abort` or `error`. With CROWDED, a kernel's resources allow only 64 threads.

#include <elf.h>
#include <hip/hip_runtime_api.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
#undef hipDeviceProp_t
#define hipDeviceProp_t hipDeviceProp_tR0000
#endif

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s: not %s\n", __func__, #condition), _Exit(99)))
#define NOTE(...) (fprintf(trace, __VA_ARGS__), fputc('\n', trace), fflush(trace))

enum { MAX_GPUS = 4, MAX_BLOCKS = 256, CAPACITY = 64 << 20 };

struct ihipStream_t {
  int gpu;
};
struct ihipModule_t {
  int gpu;
  const char *image;
  uint64_t *log, log_used;
};
struct ihipModuleSymbol_t {
  hipModule_t module;
  char name[256];
};
static struct {
  char *start;
  size_t bytes;
} blocks[MAX_BLOCKS];

static FILE *trace;
static char *targets[MAX_GPUS];
static int gpu_count;
static _Atomic int block_count;
static _Thread_local int current = -1;
static bool has_trapped;

static int wavefront(int gpu) { return strncmp(targets[gpu], "gfx9", 4) == 0 ? 64 : 32; }
static hipMemPool_t pool_of(int gpu) { return (hipMemPool_t)&targets[gpu]; }
static bool is_usable(hipStream_t stream) { return current >= 0 && (!stream || stream->gpu == current); }

static void *new_block(void *start, size_t bytes) {
  const int index = block_count++;
  REQUIRE(index < MAX_BLOCKS);
  blocks[index].bytes = bytes;
  return blocks[index].start = start;
}

static bool is_on_device(const char *start, size_t bytes) {
  for (int i = 0; i < block_count; i++)
    if (start >= blocks[i].start && start + bytes <= blocks[i].start + blocks[i].bytes)
      return true;
  return false;
}

static const char *find_symbol(const char *image, const char *name) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
  for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
    const Elf64_Sym *symbol = (const Elf64_Sym *)(image + table->sh_offset);
    for (size_t left = table->sh_type == SHT_DYNSYM ? table->sh_size / sizeof *symbol : 0; left > 0; left--, symbol++)
      if (strcmp(image + sections[table->sh_link].sh_offset + symbol->st_name, name) == 0)
        return image + sections[symbol->st_shndx].sh_offset + (symbol->st_value - sections[symbol->st_shndx].sh_addr);
  }
  return NULL;
}

// Devices

hipError_t hipInit(unsigned flags) {
  REQUIRE(flags == 0);
  trace = fopen("hip.log", "w");
  for (char *target = strtok(strdup(getenv("GPUS")), " "); target; target = strtok(NULL, " "))
    targets[gpu_count++] = target;
  return gpu_count ? hipSuccess : hipErrorNoDevice;
}

const char *hipGetErrorName(hipError_t error) { return error == hipErrorLaunchFailure ? "hipErrorLaunchFailure" : "?"; }
const char *hipGetErrorString(hipError_t error) { return "an error"; }
hipError_t hipGetDeviceCount(int *count) { return *count = gpu_count, hipSuccess; }
hipError_t hipSetDevice(int gpu) { return REQUIRE(gpu < gpu_count), current = gpu, hipSuccess; }
hipError_t hipDeviceCanAccessPeer(int *can, int gpu, int peer) { return *can = gpu < peer, hipSuccess; }

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int gpu) {
  _Static_assert(sizeof *properties == 792, "the size of the runtime's structure");
  memset(properties, '?', sizeof *properties);
  sprintf(properties->name, "Stand-in %d", gpu);
  strcpy(properties->gcnArchName, targets[gpu]);
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int gpu) {
  // In the order of the properties of Chapel's `DeviceAttributes`. Each one's value is its position, from 1.
#define A(name) hipDeviceAttribute##name
  const hipDeviceAttribute_t known[] = {A(MaxThreadsPerBlock),
                                        A(MaxBlockDimX),
                                        A(MaxBlockDimY),
                                        A(MaxBlockDimZ),
                                        A(MaxGridDimX),
                                        A(MaxGridDimY),
                                        A(MaxGridDimZ),
                                        A(MaxSharedMemoryPerBlock),
                                        A(TotalConstantMemory),
                                        A(WarpSize),
                                        A(MaxPitch),
                                        A(MaxTexture1DWidth),
                                        A(MaxTexture2DWidth),
                                        A(MaxTexture2DHeight),
                                        A(MaxTexture3DWidth),
                                        A(MaxTexture3DHeight),
                                        A(MaxTexture3DDepth),
                                        A(MaxRegistersPerBlock),
                                        A(ClockRate),
                                        A(TextureAlignment),
                                        A(TexturePitchAlignment),
                                        A(MultiprocessorCount),
                                        A(KernelExecTimeout),
                                        A(Integrated),
                                        A(CanMapHostMemory),
                                        A(ComputeMode),
                                        A(ConcurrentKernels),
                                        A(EccEnabled),
                                        A(PciBusId),
                                        A(PciDeviceId),
                                        A(MemoryClockRate),
                                        A(MemoryBusWidth),
                                        A(L2CacheSize),
                                        A(MaxThreadsPerMultiProcessor),
                                        A(ComputeCapabilityMajor),
                                        A(ComputeCapabilityMinor),
                                        A(MaxSharedMemoryPerMultiprocessor),
                                        A(ManagedMemory),
                                        A(IsMultiGpuBoard),
                                        A(PageableMemoryAccess),
                                        A(ConcurrentManagedAccess),
                                        A(PageableMemoryAccessUsesHostPageTables),
                                        A(DirectManagedMemAccessFromHost)};
  for (size_t i = 0; i < sizeof known / sizeof *known; i++)
    if (known[i] == attribute)
      return *value = attribute == A(WarpSize) ? wavefront(gpu) : (int)i + 1, hipSuccess;
  return hipErrorInvalidValue;
}

// The stack's limit is the one before the first that HIP 5.2 has.
hipError_t hipDeviceGetLimit(size_t *bytes, enum hipLimit_t limit) {
  return REQUIRE(limit == hipLimitPrintfFifoSize - 1), *bytes = 1024, hipSuccess;
}

hipError_t hipDeviceSetLimit(enum hipLimit_t limit, size_t bytes) {
  return REQUIRE(limit == hipLimitPrintfFifoSize - 1), NOTE("stack %zu", bytes), hipSuccess;
}

// Streams

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  REQUIRE(flags == hipStreamNonBlocking && current >= 0);
  *stream = malloc(sizeof **stream);
  (*stream)->gpu = current;
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  REQUIRE(is_usable(stream));
  if (has_trapped && strcmp(getenv("TRAP"), "abort") == 0)
    abort();
  return has_trapped ? hipErrorLaunchFailure : hipSuccess;
}

hipError_t hipDeviceSynchronize(void) { return hipStreamSynchronize(NULL); }

// Memory

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int gpu) { return *pool = pool_of(gpu), hipSuccess; }
hipError_t hipMemGetInfo(size_t *free, size_t *total) { return *free = *total = CAPACITY, hipSuccess; }

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
  REQUIRE(pool == pool_of(current) && attribute == hipMemPoolAttrReleaseThreshold && *(uint64_t *)value == UINT64_MAX);
  return hipSuccess;
}

hipError_t hipMemPoolSetAccess(hipMemPool_t pool, const hipMemAccessDesc *access, size_t count) {
  REQUIRE(pool == pool_of(current) && count == 1 && access->location.type == hipMemLocationTypeDevice);
  const bool is_allowed = access->flags == hipMemAccessFlagsProtReadWrite;
  REQUIRE(is_allowed || access->flags == hipMemAccessFlagsProtNone);
  return NOTE("%d %s %d", access->location.id, is_allowed ? "may use" : "may not use", current), hipSuccess;
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t kept) {
  return REQUIRE(pool == pool_of(current)), NOTE("trim to %zu", kept), hipSuccess;
}

hipError_t hipMallocAsync(void **start, size_t bytes, hipStream_t stream) {
  REQUIRE(is_usable(stream));
  return bytes > CAPACITY ? hipErrorOutOfMemory : (*start = new_block(calloc(bytes, 1), bytes), hipSuccess);
}

hipError_t hipFreeAsync(void *start, hipStream_t stream) {
  REQUIRE(is_usable(stream) && is_on_device(start, 1));
  for (int i = 0; i < block_count; i++)
    if (blocks[i].start == start)
      blocks[i].bytes = 0;
  return hipSuccess;
}

hipError_t hipHostMalloc(void **start, size_t bytes, unsigned flags) {
  REQUIRE(flags == (hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent));
  return *start = calloc(bytes, 1), hipSuccess;
}

hipError_t hipHostRegister(void *start, size_t bytes, unsigned flags) {
  REQUIRE(flags == (hipHostRegisterPortable | hipHostRegisterMapped));
  return NOTE("register"), hipSuccess;
}

hipError_t hipHostGetDevicePointer(void **mapped, void *start, unsigned flags) { return *mapped = start, hipSuccess; }
hipError_t hipHostUnregister(void *start) { return hipSuccess; }

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  REQUIRE(is_usable(stream) && width <= to_pitch && width <= from_pitch && kind != hipMemcpyHostToHost);
  REQUIRE(is_on_device(to, (height - 1) * to_pitch + width) == (kind != hipMemcpyDeviceToHost));
  REQUIRE(is_on_device(from, (height - 1) * from_pitch + width) == (kind != hipMemcpyHostToDevice));
  for (size_t row = 0; row < height; row++)
    memcpy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width);
  return hipSuccess;
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

// Kernels

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  const Elf64_Ehdr *header = image;
  REQUIRE(header->e_machine == EM_AMDGPU && header->e_type == ET_DYN);
  *module = calloc(1, sizeof **module);
  **module = (struct ihipModule_t){.gpu = current, .image = image};
  return NOTE("%d loads machine %#x", current, header->e_flags & 0xff), hipSuccess;
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *bytes, hipModule_t module, const char *name) {
  REQUIRE(find_symbol(module->image, name));
  *bytes = 8;
  *address = new_block(strcmp(name, "steeple_log") == 0 ? (void *)&module->log : &module->log_used, *bytes);
  return NOTE("global %s", name), hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  // The kernel descriptor's 16 bits of code properties, and the one that asks for wavefronts of 32.
  enum { PROPERTIES = 56, WAVEFRONT_32 = 1 << 10 };
  char symbol[256];
  snprintf(symbol, sizeof symbol, "%s.kd", name);
  const char *descriptor = find_symbol(module->image, symbol);
  REQUIRE(descriptor && module->gpu == current);
  REQUIRE((*(const uint16_t *)(descriptor + PROPERTIES) & WAVEFRONT_32 ? 32 : 64) == wavefront(current));
  *function = malloc(sizeof **function);
  (*function)->module = module;
  strcpy((*function)->name, name);
  return hipSuccess;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function) {
  return REQUIRE(attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), *value = getenv("CROWDED") ? 64 : 1024,
                                                                         hipSuccess;
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *count, hipFunction_t function, int threads,
                                                              size_t shared_bytes) {
  return REQUIRE(threads > 0 && threads <= 1024 && shared_bytes == 0), *count = 2, hipSuccess;
}

// Prints 41, and halts with 42 at site 0, in the form that docs/internals/runtime.md gives.
static void trap(hipModule_t module) {
  const uint64_t print[] = {32, UINT64_MAX, 2, 41}, halt[] = {32, 0, 2, 42};
  if (module->log) {
    memcpy(module->log + 1, halt, sizeof halt);
    memcpy(module->log + 1 + 4096 / 8, print, sizeof print);
  }
  has_trapped = true;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                                 unsigned by, unsigned bz, unsigned shared_bytes, hipStream_t stream, void **arguments,
                                 void **extra) {
  REQUIRE(is_usable(stream) && function->module->gpu == current && shared_bytes == 0 && !arguments);
  REQUIRE(extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE);
  REQUIRE(extra[4] == HIP_LAUNCH_PARAM_END && gx && gy && gz);
  REQUIRE((uint64_t)gx * bx <= UINT32_MAX && (uint64_t)gy * by <= UINT32_MAX && (uint64_t)gz * bz <= UINT32_MAX);
  NOTE("launch %s %zu %u", function->name, *(size_t *)extra[3], bx * by * bz);
  if (getenv("TRAP"))
    trap(function->module);
  return hipSuccess;
}

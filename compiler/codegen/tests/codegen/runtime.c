// Just enough of docs/internals/runtime.md to run the tests' programs.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Site {
  const char *file;
  uint32_t line;
};
struct Kernel {
  const char *name;
  void (*on_cpu)(const void *);
  uint32_t cooperative, launch_bound, shared_bytes, recursive, awaits_earlier;
  void *cache;
};
extern const struct {
  int32_t (*entry)(void);
  const struct Site *sites;
  uint64_t site_count;
  uint32_t device, flags;
} steeple_program;

void steeple_message(int32_t kind, uint64_t a, uint64_t b) {
  double real;
  memcpy(&real, &a, 8);
  if (kind == 0)
    fwrite((const void *)a, 1, b, stdout);
  if (kind == 1)
    fputs(a ? "true" : "false", stdout);
  if (kind == 2)
    printf("%" PRId64, (int64_t)a);
  if (kind == 3)
    printf("%" PRIu64, a);
  if (kind == 4)
    printf("%g", real);
}

void steeple_print(void) {}

void steeple_halt(uint32_t site) {
  printf(" at %s:%u\n", steeple_program.sites[site].file, steeple_program.sites[site].line);
  exit(0);
}

static uint32_t thread[4][3] = {{0, 0, 0}, {0, 5, 0}, {3, 1, 1}, {1, 6, 1}};
const void *steeple_cpu_thread(void) { return thread; }

void *steeple_cpu_shared(uint32_t id, uint64_t bytes) {
  static _Alignas(16) char shared[256];
  return shared;
}

void launch(struct Kernel *kernel, const void *params) {
  printf("%s on %u: %u %u %u %u\n", kernel->name, steeple_program.device, kernel->cooperative, kernel->launch_bound,
         kernel->shared_bytes, kernel->recursive);
  for (thread[0][0] = 0; kernel->on_cpu && thread[0][0] < 3; thread[0][0]++)
    kernel->on_cpu(params);
}

int main(void) { return steeple_program.entry(); }

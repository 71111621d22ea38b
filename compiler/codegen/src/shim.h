
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#pragma GCC diagnostic ignored "-Wformat-security"

#if defined(__CUDA__) || defined(__HIP__)
#define STEEPLE_ANYWHERE __attribute__((host, device))
// A loop also has a version for the host. This overload ranks last, so it is chosen only if C gives the host none.
struct steeple_absent {
  template <class T> operator T() const { abort(); }
};
#define STEEPLE_HOST_FALLBACK(name)                                                                                    \
  static inline steeple_absent name(...) {                                                                             \
    fflush(stdout);                                                                                                    \
    fputs("error: the host called '" #name "', which exists only on the GPU\n", stderr);                               \
    _exit(1);                                                                                                          \
  }
#else
#define STEEPLE_ANYWHERE
#define STEEPLE_HOST_FALLBACK(name)
#endif

#ifdef __cplusplus
struct steeple_pointer {
  void *address;
  template <class T> STEEPLE_ANYWHERE operator T *() const { return (T *)address; }
};
#define STEEPLE_POINTER(type, address) (steeple_pointer{address})
#define STEEPLE_WRAPPER extern "C"
#define STEEPLE_ASSERT static_assert
#else
#pragma GCC diagnostic ignored "-Wincompatible-pointer-types"
#pragma GCC diagnostic ignored "-Wpointer-sign"
#define STEEPLE_POINTER(type, address) ((type *)address)
#define STEEPLE_WRAPPER
#define STEEPLE_ASSERT _Static_assert
#endif

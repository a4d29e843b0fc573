/* c_library.h: the part of the C library that device code has, and the headers that nvcc includes
 * unasked. */
#ifndef CUEMU_DEVICE_C_LIBRARY_H
#define CUEMU_DEVICE_C_LIBRARY_H
#include "../primitives.h"
#include "../qualifiers.h"

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The compiler knows these three by name. */
extern "C" __device__ int printf(const char *format, ...);
extern "C" __device__ void *malloc(size_t bytes) noexcept;
extern "C" __device__ void free(void *pointer) noexcept;

CUEMU_DEVICE void *memcpy(void *to, const void *from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
CUEMU_DEVICE void *memset(void *to, int byte, size_t bytes) {
  return __builtin_memset(to, byte, bytes);
}
CUEMU_DEVICE clock_t clock() { return (clock_t)__cuemu_nanoseconds(); }
/* A template, since under NDEBUG libcu++ declares the plain function for both sides. */
template <class = void>
CUEMU_DEVICE __attribute__((noreturn)) void __assert_fail(const char *condition, const char *,
                                                          unsigned, const char *) {
  __cuemu_assert_fail(condition);
}

namespace std {
using ::clock;
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std

#include <cstdlib>
#include <initializer_list>
#include <new>
#include <utility>

#endif

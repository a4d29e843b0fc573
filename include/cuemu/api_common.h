/* api_common.h: what the headers of the runtime API and the driver API share. */
#ifndef CUEMU_API_COMMON_H
#define CUEMU_API_COMMON_H
#include "qualifiers.h"
#include <stddef.h>
#include <stdint.h>

/* Marks what older toolkits had. `instead` says what to write today. */
#ifndef CUEMU_REMOVED
#define CUEMU_REMOVED(instead) __attribute__((deprecated("current nvcc refuses this; " instead)))
#endif

/* The heads of the C++ overloads. */
#define CUEMU_OVERLOAD static CUEMU_INLINE cudaError_t
#define CUEMU_TYPED template <class T> CUEMU_OVERLOAD

#ifndef CU_UUID_HAS_BEEN_DEFINED
#define CU_UUID_HAS_BEEN_DEFINED
struct CUuuid_st {
  char bytes[16];
};
#endif

/* Its presence in a program gives every host thread a default stream of its own. */
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) && !defined(__CUDA_ARCH__)
CUEMU_BEGIN_C
__attribute__((weak, visibility("default"))) char __cuemu_per_thread_streams = 1;
CUEMU_END_C
#endif

#endif

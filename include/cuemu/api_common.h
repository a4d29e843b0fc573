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

/* A file with a default stream for each host thread calls other symbols, as it does with nvcc. */
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) && !defined(__CUDA_ARCH__)
#define CUEMU_PRAGMA(text) _Pragma(#text)
#define CUEMU_PER_THREAD(name, suffix) CUEMU_PRAGMA(redefine_extname name name##suffix)
#include "per_thread.def"
CUEMU_PER_THREAD(__cudaPushCallConfiguration, _ptsz)
#undef CUEMU_PER_THREAD
#endif

/* Declares a function that cuemu lacks, whatever its parameters are. */
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
#define CUEMU_ANY_PARAMETERS ...
#else
#define CUEMU_ANY_PARAMETERS
#endif
#define CUEMU_LACKING(name, feature)                                                               \
  name(CUEMU_ANY_PARAMETERS) __attribute__((                                                       \
      deprecated("cuemu does not support " feature "; the program will stop at this call")))

#endif

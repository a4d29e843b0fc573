/* cuda_profiler_api.h: there is no profiler to start or stop. */
#ifndef __CUDA_PROFILER_API_H__
#define __CUDA_PROFILER_API_H__
#include "driver_types.h"

static CUEMU_INLINE cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
static CUEMU_INLINE cudaError_t cudaProfilerStop(void) { return cudaSuccess; }

#endif

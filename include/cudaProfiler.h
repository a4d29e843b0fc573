/* cudaProfiler.h: there is no profiler to start or stop. */
#ifndef CUEMU_DRIVER_PROFILER_H
#define CUEMU_DRIVER_PROFILER_H
#include "cuda.h"

static CUEMU_INLINE CUresult cuProfilerStart(void) { return CUDA_SUCCESS; }
static CUEMU_INLINE CUresult cuProfilerStop(void) { return CUDA_SUCCESS; }

#endif

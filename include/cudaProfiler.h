/* cudaProfiler.h: there is no profiler to start or stop. */
#ifndef CUEMU_DRIVER_PROFILER_H
#define CUEMU_DRIVER_PROFILER_H
#include "cuda.h"

CUEMU_BEGIN_C
CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);
CUEMU_END_C

#endif

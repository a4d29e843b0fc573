/* cuda_profiler_api.h: there is no profiler to start or stop. */
#ifndef __CUDA_PROFILER_API_H__
#define __CUDA_PROFILER_API_H__
#include "driver_types.h"

CUEMU_BEGIN_C
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);
CUEMU_END_C

#endif

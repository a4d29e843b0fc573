/* There is no profiler to start or stop. */
#include "runtime/driver/driver.h"

#include "cudaProfiler.h"
#include "cuda_profiler_api.h"

cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
cudaError_t cudaProfilerStop(void) { return cudaSuccess; }
CUresult cuProfilerStart(void) { return CUDA_SUCCESS; }
CUresult cuProfilerStop(void) { return CUDA_SUCCESS; }

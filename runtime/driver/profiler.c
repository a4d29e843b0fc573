/* These only tell the stand-ins for profilers what to show. */
#include "runtime/timeline/call_log.h"
#include "runtime/driver/driver.h"

#include "cudaProfiler.h"
#include "cuda_profiler_api.h"

cudaError_t cudaProfilerStart(void) {
  call_log_set_profiling(true);
  return cudaSuccess;
}

cudaError_t cudaProfilerStop(void) {
  call_log_set_profiling(false);
  return cudaSuccess;
}

CUresult cuProfilerStart(void) { return (CUresult)cudaProfilerStart(); }
CUresult cuProfilerStop(void) { return (CUresult)cudaProfilerStop(); }

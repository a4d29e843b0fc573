/* From version 3.1 on, CCCL loads libcuda.so.1 itself, which would be missing or a real GPU's. It
 * gets cuemu's driver instead. It also wraps calls that cuemu lacks, whose types must exist. */
#ifndef CUEMU_CCCL_DRIVER_API_H
#define CUEMU_CCCL_DRIVER_API_H
#pragma GCC system_header
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

typedef struct CUgreenCtx_st *CUgreenCtx;
typedef cudaMemcpyAttributes CUmemcpyAttributes;
typedef cudaMemcpySrcAccessOrder CUmemcpySrcAccessOrder;
typedef CUlaunchAttributeID CUkernelNodeAttrID;
typedef CUlaunchAttributeValue CUkernelNodeAttrValue;
enum { CU_GREEN_CTX_DEFAULT_STREAM = 1 };
extern "C" CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext *context, CUgreenCtx *partition);

inline CUresult __cuemu_stream_context(CUstream stream, CUcontext *context, CUgreenCtx *partition) {
  *partition = nullptr;
  return cuStreamGetCtx(stream, context);
}

inline CUresult __cuemu_look_up(const char *name, void **function, int version, cuuint64_t flags,
                                CUdriverProcAddressQueryResult *outcome) {
  CUresult status = cuGetProcAddress(name, function, version, flags, outcome);
  if (version >= 12050 && !__builtin_strcmp(name, "cuStreamGetCtx"))
    *function = (void *)__cuemu_stream_context;
  return status;
}
inline void *__cuemu_open_driver() { return (void *)__cuemu_look_up; }

#define dlopen(...) __cuemu_open_driver()
#define dlsym(...) __cuemu_open_driver()
#include_next <cuda/__driver/driver_api.h>
#undef dlopen
#undef dlsym

#endif

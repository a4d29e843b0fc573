/* api_launch.h: the runtime API for kernels. */
#ifndef CUEMU_API_LAUNCH_H
#define CUEMU_API_LAUNCH_H
#include "api_attributes.h"
#include "api_device.h"

typedef struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA,
      maxDynamicSharedSizeBytes, preferredShmemCarveout, clusterDimMustBeSet, requiredClusterWidth,
      requiredClusterHeight, requiredClusterDepth, clusterSchedulingPolicyPreference,
      nonPortableClusterSizeAllowed, reserved[16];
} cudaFuncAttributes;

typedef enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout,
  cudaFuncAttributeClusterDimMustBeSet,
  cudaFuncAttributeRequiredClusterWidth,
  cudaFuncAttributeRequiredClusterHeight,
  cudaFuncAttributeRequiredClusterDepth,
  cudaFuncAttributeNonPortableClusterSizeAllowed,
  cudaFuncAttributeClusterSchedulingPolicyPreference
} cudaFuncAttribute;

enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1 = 0,
  cudaSharedmemCarveoutMaxShared = 100
};

typedef struct cudaLaunchConfig_st {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute *attrs;
  unsigned numAttrs;
} cudaLaunchConfig_t;

typedef struct CUfunc_st *cudaFunction_t;
typedef struct CUkern_st *cudaKernel_t;

CUEMU_BEGIN_C
cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value);
cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments);
cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache preference);
cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig bank_size);
cudaError_t cudaFuncGetName(const char **name, const void *kernel);
cudaError_t cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset, size_t *size);
cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *kernel);
cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *kernel);
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute,
                                            int value, int device);
/* What clang turns <<< >>> into. */
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes CUEMU_DEFAULT(0),
                                     cudaStream_t stream CUEMU_DEFAULT(0));
CUEMU_END_C

#ifdef __cplusplus
CUEMU_TYPED cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
CUEMU_TYPED cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void *)kernel);
}
CUEMU_TYPED cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void *)kernel, attribute, value);
}
CUEMU_TYPED cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared_bytes,
                                       stream);
}
CUEMU_TYPED cudaFuncSetCacheConfig(T *kernel, cudaFuncCache preference) {
  return ::cudaFuncSetCacheConfig((const void *)kernel, preference);
}
CUEMU_TYPED cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig bank_size) {
  return ::cudaFuncSetSharedMemConfig((const void *)kernel, bank_size);
}
CUEMU_TYPED cudaGetKernel(cudaKernel_t *handle, T *kernel) {
  return ::cudaGetKernel(handle, (const void *)kernel);
}
CUEMU_TYPED cudaFuncGetName(const char **name, T *kernel) {
  return ::cudaFuncGetName(name, (const void *)kernel);
}

#if __cplusplus >= 201103L
namespace __cuemu {
/* Its parameters convert the arguments as a call of the kernel would. */
template <class... Parameters>
CUEMU_OVERLOAD launch(const cudaLaunchConfig_t *config, const void *kernel, Parameters... values) {
  void *arguments[] = {(void *)__builtin_addressof(values)..., nullptr};
  return ::cudaLaunchKernelExC(config, kernel, arguments);
}
} // namespace __cuemu

template <class... Parameters, class... Arguments>
CUEMU_OVERLOAD cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                                  Arguments &&...arguments) {
  return __cuemu::launch<Parameters...>(config, (const void *)kernel,
                                        static_cast<Arguments &&>(arguments)...);
}
#endif
#endif

#endif

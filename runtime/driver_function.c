/* The driver API for the attributes of kernels and launches, and occupancy. */
#include "runtime/driver.h"

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **arguments,
                          void **extra) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(config);
  if (extra)
    emu_fail("cuLaunchKernelEx: arguments in 'extra' are not supported; cuLaunchKernel takes them");
  /* The attributes of the two APIs have one layout. */
  cudaLaunchConfig_t same = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                             {config->blockDimX, config->blockDimY, config->blockDimZ},
                             config->sharedMemBytes,
                             config->hStream,
                             (cudaLaunchAttribute *)config->attrs,
                             config->numAttrs};
  return (CUresult)cudaLaunchKernelExC(&same, kernel, arguments);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction kernel) {
  DRIVER_BEGIN();
  cudaFuncAttributes all;
  REQUIRE_POINTER(value);
  REQUIRE((unsigned)attribute < CU_FUNC_ATTRIBUTE_MAX, CUDA_ERROR_INVALID_VALUE,
          "there is no attribute %d", (int)attribute);
  TRY(cudaFuncGetAttributes(&all, kernel));
  const int values[CU_FUNC_ATTRIBUTE_MAX] = {all.maxThreadsPerBlock,
                                             (int)all.sharedSizeBytes,
                                             (int)all.constSizeBytes,
                                             (int)all.localSizeBytes,
                                             all.numRegs,
                                             all.ptxVersion,
                                             all.binaryVersion,
                                             all.cacheModeCA,
                                             all.maxDynamicSharedSizeBytes,
                                             all.preferredShmemCarveout,
                                             all.clusterDimMustBeSet,
                                             all.requiredClusterWidth,
                                             all.requiredClusterHeight,
                                             all.requiredClusterDepth,
                                             all.nonPortableClusterSizeAllowed,
                                             all.clusterSchedulingPolicyPreference};
  *value = values[attribute];
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute attribute, int value) {
  FORWARD(cudaFuncSetAttribute(kernel, (cudaFuncAttribute)attribute, value));
}

CUresult cuFuncSetCacheConfig(CUfunction kernel, CUfunc_cache preference) {
  FORWARD(cudaFuncSetCacheConfig(kernel, (cudaFuncCache)preference));
}

CUresult cuFuncGetName(const char **name, CUfunction kernel) {
  FORWARD(cudaFuncGetName(name, kernel));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction kernel, int threads,
                                                     size_t shared_bytes) {
  FORWARD(cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes));
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, CUfunction kernel,
                                                 int blocks, int threads) {
  FORWARD(cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, kernel, blocks, threads));
}

typedef struct {
  CUoccupancyB2DSize function;
  size_t otherwise;
} SharedNeed;

static size_t shared_bytes_needed(int threads, void *context) {
  const SharedNeed *need = context;
  return need->function ? need->function(threads) : need->otherwise;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads, CUfunction kernel,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                          int most_threads) {
  SharedNeed need = {shared_bytes_for, shared_bytes};
  FORWARD(cuemuBestBlockSize(blocks, threads, kernel, shared_bytes_needed, &need, most_threads));
}

/* The driver API for the attributes of kernels, and occupancy. */
#include "runtime/core/device.h"
#include "runtime/driver/driver.h"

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

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *blocks, int *threads, CUfunction kernel,
                                                   CUoccupancyB2DSize shared_bytes_for,
                                                   size_t shared_bytes, int most_threads,
                                                   unsigned flags) {
  DRIVER_BEGIN();
  REQUIRE_FLAGS(flags, CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
  return cuOccupancyMaxPotentialBlockSize(blocks, threads, kernel, shared_bytes_for, shared_bytes,
                                          most_threads);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction kernel,
                                                              int threads, size_t shared_bytes,
                                                              unsigned flags) {
  FORWARD(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads,
                                                                 shared_bytes, flags));
}

CUresult cuFuncGetParamInfo(CUfunction kernel, size_t index, size_t *offset, size_t *size) {
  FORWARD(cudaFuncGetParamInfo(kernel, index, offset, size));
}

CUresult cuFuncSetSharedMemConfig(CUfunction kernel, CUsharedconfig bank_size) {
  FORWARD(cudaFuncSetSharedMemConfig(kernel, (cudaSharedMemConfig)bank_size));
}

CUresult cuKernelGetName(const char **name, CUkernel kernel) {
  FORWARD(cudaFuncGetName(name, kernel));
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size) {
  FORWARD(cudaFuncGetParamInfo(kernel, index, offset, size));
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device) {
  FORWARD(cudaKernelSetAttributeForDevice(kernel, (cudaFuncAttribute)attribute, value, device));
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
  DRIVER_BEGIN();
  TRY(device_check_number(device));
  return cuFuncGetAttribute(value, attribute, (CUfunction)kernel);
}

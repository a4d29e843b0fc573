/* The names that some calls had before CUDA 4. */
#include "runtime/core/api.h"

cudaError_t cudaThreadSynchronize(void) {
  API_ENTER();
  return cudaDeviceSynchronize();
}

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  API_ENTER();
  return cudaDeviceSetLimit(limit, value);
}

cudaError_t cudaThreadGetLimit(size_t *value, cudaLimit limit) {
  API_ENTER();
  return cudaDeviceGetLimit(value, limit);
}

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache preference) {
  API_ENTER();
  return cudaDeviceSetCacheConfig(preference);
}

cudaError_t cudaThreadGetCacheConfig(cudaFuncCache *preference) {
  API_ENTER();
  return cudaDeviceGetCacheConfig(preference);
}

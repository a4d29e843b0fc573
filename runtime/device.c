#include "runtime/device.h"
#include "emu/heap.h"
#include "emu/module.h"
#include "runtime/memory.h"

enum { LIMIT_COUNT = cudaLimitPersistingL2CacheSize + 1, LARGEST_STACK = 512 << 10 };

static _Atomic size_t limits[LIMIT_COUNT] = {[cudaLimitStackSize] = 1024,
                                             [cudaLimitPrintfFifoSize] = 1 << 20,
                                             [cudaLimitDevRuntimeSyncDepth] = 2,
                                             [cudaLimitDevRuntimePendingLaunchCount] = 2048,
                                             [cudaLimitMaxL2FetchGranularity] = 64};

cudaError_t device_check_number(int device) {
  REQUIRE(device == 0, cudaErrorInvalidDevice, "there is no device %d", device);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
  API_ENTER();
  REQUIRE_POINTER(count);
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
  API_ENTER();
  REQUIRE_POINTER(device);
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  API_ENTER();
  return device_check_number(device);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
  API_ENTER();
  REQUIRE_POINTER(version);
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }

size_t device_limit(cudaLimit limit) {
  return limit == cudaLimitMallocHeapSize ? heap_limit() : limits[limit];
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
  API_BEGIN();
  REQUIRE_POINTER(value);
  REQUIRE((unsigned)limit < LIMIT_COUNT, cudaErrorUnsupportedLimit, "there is no limit %d",
          (int)limit);
  *value = device_limit(limit);
  return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  API_BEGIN();
  REQUIRE((unsigned)limit < LIMIT_COUNT, cudaErrorUnsupportedLimit, "there is no limit %d",
          (int)limit);
  REQUIRE(limit != cudaLimitStackSize || value <= LARGEST_STACK, cudaErrorInvalidValue,
          "a stack can have %d bytes at most", LARGEST_STACK);
  REQUIRE(limit != cudaLimitMallocHeapSize || heap_set_limit(value), cudaErrorInvalidValue,
          "a kernel has used the heap already");
  limits[limit] = value;
  return cudaSuccess;
}

cudaError_t device_synchronize(void) {
  REQUIRE(!current_task, cudaErrorNotPermitted,
          "a host function in a stream must not wait for the device");
  Frontier all = {0};
  device_frontier(&all);
  frontier_wait(&all);
  frontier_clear(&all);
  return api_device_status();
}

cudaError_t cudaDeviceSynchronize(void) {
  API_ENTER();
  return device_synchronize();
}

cudaError_t cudaDeviceReset(void) {
  API_ENTER();
  if (device_synchronize() == cudaErrorNotPermitted) return cudaErrorNotPermitted;
  heap_reset();
  memory_free_all();
  modules_reset();
  device_set_health(DEVICE_HEALTHY);
  cudaGetLastError();
  return cudaSuccess;
}

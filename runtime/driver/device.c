/* The driver API for errors, devices and the settings of a context. */
#include "runtime/core/context.h"
#include "runtime/core/device.h"
#include "runtime/driver/driver.h"
#include <stdio.h>

enum { CONTEXT_API_VERSION = 3020 };

CUresult cuGetErrorName(CUresult error, const char **name) {
  API_SCOPE(true);
  REQUIRE_POINTER(name);
  *name = driver_error_name(error);
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  API_SCOPE(true);
  TRY(cuGetErrorName(error, text));
  bool is_drivers_own =
      error == CUDA_ERROR_CONTEXT_ALREADY_CURRENT || error == CUDA_ERROR_KEY_ROTATION;
  if (!is_drivers_own) *text = cudaGetErrorString((cudaError_t)error);
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
  API_SCOPE(true);
  return (CUresult)cudaDriverGetVersion(version);
}

CUresult cuDeviceGet(CUdevice *device, int number) {
  DRIVER_ENTER();
  REQUIRE_POINTER(device);
  TRY(device_check_number(number));
  *device = number;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int capacity, CUdevice device) {
  DRIVER_ENTER();
  cudaDeviceProp properties;
  REQUIRE_POINTER(name);
  REQUIRE(capacity > 0, CUDA_ERROR_INVALID_VALUE, "there is no room for the name");
  TRY(cudaGetDeviceProperties(&properties, device));
  snprintf(name, capacity, "%s", properties.name);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
  DRIVER_ENTER();
  cudaDeviceProp properties;
  REQUIRE_POINTER(uuid);
  TRY(cudaGetDeviceProperties(&properties, device));
  *uuid = properties.uuid;
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
  DRIVER_ENTER();
  cudaDeviceProp properties;
  REQUIRE_POINTER(bytes);
  TRY(cudaGetDeviceProperties(&properties, device));
  *bytes = properties.totalGlobalMem;
  return CUDA_SUCCESS;
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device) {
  DRIVER_ENTER();
  TRY(cudaDeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, device));
  return (CUresult)cudaDeviceGetAttribute(minor, cudaDevAttrComputeCapabilityMinor, device);
}

CUresult cuDeviceGetCount(int *count) { FORWARD_EARLY(cudaGetDeviceCount(count)); }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  FORWARD_EARLY(cudaDeviceGetAttribute(value, (cudaDeviceAttr)attribute, device));
}

CUresult cuDeviceGetPCIBusId(char *text, int capacity, CUdevice device) {
  FORWARD_EARLY(cudaDeviceGetPCIBusId(text, capacity, device));
}

CUresult cuDeviceGetByPCIBusId(CUdevice *device, const char *text) {
  FORWARD_EARLY(cudaDeviceGetByPCIBusId(device, text));
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
  FORWARD_EARLY(cudaDeviceCanAccessPeer(can, device, peer));
}

CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice device,
                                 CUdevice peer) {
  FORWARD_EARLY(cudaDeviceGetP2PAttribute(value, (cudaDeviceP2PAttr)attribute, device, peer));
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  FORWARD_EARLY(cudaInitDevice(device, flags, cudaInitDeviceFlagsAreValid));
}

/* ---- The current context ---- */

CUresult cuCtxGetApiVersion(CUcontext context, unsigned *version) {
  DRIVER_ENTER();
  int device;
  REQUIRE_POINTER(version);
  TRY(context ? context_device(context, &device) : driver_check_context());
  *version = CONTEXT_API_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  DRIVER_BEGIN();
  int device;
  TRY(context_device(peer, &device));
  return (CUresult)cudaDeviceEnablePeerAccess(device, flags);
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  DRIVER_BEGIN();
  int device;
  TRY(context_device(peer, &device));
  return (CUresult)cudaDeviceDisablePeerAccess(device);
}

CUresult cuCtxGetDevice(CUdevice *device) { FORWARD(cudaGetDevice(device)); }

CUresult cuCtxSynchronize(void) { FORWARD(cudaDeviceSynchronize()); }

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
  FORWARD(cudaDeviceGetLimit(value, (cudaLimit)limit));
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  FORWARD(cudaDeviceSetLimit((cudaLimit)limit, value));
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *preference) {
  FORWARD(cudaDeviceGetCacheConfig((cudaFuncCache *)preference));
}

CUresult cuCtxSetCacheConfig(CUfunc_cache preference) {
  FORWARD(cudaDeviceSetCacheConfig((cudaFuncCache)preference));
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
  FORWARD(cudaDeviceGetStreamPriorityRange(least, greatest));
}

CUresult cuCtxResetPersistingL2Cache(void) { FORWARD(cudaCtxResetPersistingL2Cache()); }

CUresult cuCtxGetSharedMemConfig(CUsharedconfig *bank_size) {
  FORWARD(cudaDeviceGetSharedMemConfig((cudaSharedMemConfig *)bank_size));
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig bank_size) {
  FORWARD(cudaDeviceSetSharedMemConfig((cudaSharedMemConfig)bank_size));
}

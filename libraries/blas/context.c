/* Handles, their settings, and what the library says about itself. */
#include "libraries/blas/context.h"
#include "cublasLt.h"
#include "cublasXt.h"
#include "runtime/core/device.h"
#include "runtime/core/handle.h"
#include <stdlib.h>

cublasStatus_t blas_check_handle(const void *handle) {
  LIBRARY_REQUIRE(handle_is_alive(HANDLE_BLAS, handle), CUBLAS_STATUS_NOT_INITIALIZED,
                  "the handle was never created, or has been destroyed");
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t create(const char *name, void **handle) {
  enum { FIRST_BLOCK_LENGTH = 1024 };
  LIBRARY_SCOPE(name);
  REQUIRE_GIVEN(handle);
  if (api_check_caller() || api_device_status()) return CUBLAS_STATUS_NOT_INITIALIZED;
  BlasContext *context = *handle = handle_new(HANDLE_BLAS, sizeof *context);
  context->block_length = FIRST_BLOCK_LENGTH;
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t destroy(const char *name, void *handle) {
  BLAS_BEGIN(name, handle);
  /* cuBLAS promises this wait. */
  cudaDeviceSynchronize();
  handle_forget(HANDLE_BLAS, handle);
  free(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
  return create("cublasCreate", (void **)handle);
}
cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) {
  return create(__func__, (void **)handle);
}
cublasStatus_t cublasXtCreate(cublasXtHandle_t *handle) {
  return create(__func__, (void **)handle);
}
cublasStatus_t cublasDestroy(cublasHandle_t handle) { return destroy("cublasDestroy", handle); }
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy(__func__, handle); }
cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle) { return destroy(__func__, handle); }

/* ---- Settings ---- */

#define SETTING(setter, getter, Handle, Type, member, is_valid)                                    \
  cublasStatus_t setter(Handle handle, Type value) {                                               \
    BLAS_BEGIN(#setter, handle);                                                                   \
    REQUIRE_VALUE(is_valid, "%lld is not among the values of this setting", (long long)value);     \
    ((BlasContext *)handle)->member = value;                                                       \
    return CUBLAS_STATUS_SUCCESS;                                                                  \
  }                                                                                                \
  cublasStatus_t getter(Handle handle, Type *value) {                                              \
    BLAS_BEGIN(#getter, handle);                                                                   \
    REQUIRE_GIVEN(value);                                                                          \
    *value = ((BlasContext *)handle)->member;                                                      \
    return CUBLAS_STATUS_SUCCESS;                                                                  \
  }
SETTING(cublasSetStream, cublasGetStream, cublasHandle_t, cudaStream_t, stream, true)
SETTING(cublasSetPointerMode, cublasGetPointerMode, cublasHandle_t, cublasPointerMode_t,
        pointer_mode, (unsigned)value <= CUBLAS_POINTER_MODE_DEVICE)
SETTING(cublasSetAtomicsMode, cublasGetAtomicsMode, cublasHandle_t, cublasAtomicsMode_t,
        atomics_mode, (unsigned)value <= CUBLAS_ATOMICS_ALLOWED)
SETTING(cublasSetMathMode, cublasGetMathMode, cublasHandle_t, cublasMath_t, math_mode,
        (unsigned)value < 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)
SETTING(cublasSetSmCountTarget, cublasGetSmCountTarget, cublasHandle_t, int, sm_count, value >= 0)
SETTING(cublasXtSetBlockDim, cublasXtGetBlockDim, cublasXtHandle_t, int, block_length, value > 0)

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t size) {
  BLAS_BEGIN("cublasSetWorkspace", handle);
  (void)workspace, (void)size;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int *devices) {
  BLAS_BEGIN(__func__, handle);
  REQUIRE_VALUE(count > 0 && devices, "no device is given");
  for (int i = 0; i < count; i++)
    REQUIRE_VALUE(devices[i] >= 0 && devices[i] < device_count(), "there is no device %d",
                  devices[i]);
  return CUBLAS_STATUS_SUCCESS;
}

/* ---- Versions and statuses ---- */

cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version) {
  LIBRARY_SCOPE("cublasGetVersion");
  (void)handle;
  REQUIRE_GIVEN(version);
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) {
  static const int parts[] = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
  LIBRARY_SCOPE(__func__);
  REQUIRE_GIVEN(value);
  REQUIRE_VALUE((unsigned)type < COUNT_OF(parts), "%d is not a libraryPropertyType", (int)type);
  *value = parts[type];
  return CUBLAS_STATUS_SUCCESS;
}

static const char *describe(cublasStatus_t status, bool by_name) {
#define STATUS(name, text)                                                                         \
  case CUBLAS_STATUS_##name: return by_name ? "CUBLAS_STATUS_" #name : text
  switch (status) {
    STATUS(SUCCESS, "success");
    STATUS(NOT_INITIALIZED, "the library was not initialized");
    STATUS(ALLOC_FAILED, "the resource allocation failed");
    STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function");
    STATUS(ARCH_MISMATCH, "the function requires an architectural feature absent from the device");
    STATUS(MAPPING_ERROR, "an access to GPU memory space failed");
    STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU");
    STATUS(INTERNAL_ERROR, "an internal operation failed");
    STATUS(NOT_SUPPORTED, "the requested functionality is not supported");
    STATUS(LICENSE_ERROR, "the license check failed");
  }
  return "unrecognized status";
}

const char *cublasGetStatusName(cublasStatus_t status) { return describe(status, true); }
const char *cublasGetStatusString(cublasStatus_t status) { return describe(status, false); }
const char *cublasLtGetStatusName(cublasStatus_t status) { return describe(status, true); }
const char *cublasLtGetStatusString(cublasStatus_t status) { return describe(status, false); }
size_t cublasGetCudartVersion(void) { return CUDART_VERSION; }
size_t cublasLtGetCudartVersion(void) { return CUDART_VERSION; }
size_t cublasLtGetVersion(void) { return CUBLAS_VERSION; }

cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int *value) {
  LIBRARY_SCOPE(__func__);
  return cublasGetProperty(type, value);
}

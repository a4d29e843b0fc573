/* The launches from before CUDA 4, which are set up in several calls. PyCUDA still makes some. */
#include "base/array.h"
#include "runtime/driver/driver.h"
#include "runtime/launch/launch.h"
#include <string.h>

enum { MAX_BYTES = 4096 };

typedef struct {
  CUfunction function;
  dim3 block;
  size_t shared_bytes, size;
  char parameters[MAX_BYTES];
} Setup;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY_OF(Setup *) setups;

static cudaError_t find_setup(CUfunction function, Setup **found) {
  REQUIRE(function, CUDA_ERROR_INVALID_HANDLE, "the function is null");
  TRY(find_kernel(function, &(Registered *){NULL}));
  HOLD(&lock);
  ARRAY_EACH(setup, &setups) {
    if ((*setup)->function == function) return *found = *setup, cudaSuccess;
  }
  *found = emu_alloc(sizeof **found);
  (*found)->function = function;
  (*found)->block = (dim3){1, 1, 1};
  ARRAY_APPEND(&setups, *found);
  return cudaSuccess;
}

#define SETUP_BEGIN()                                                                              \
  DRIVER_BEGIN();                                                                                  \
  Setup *setup;                                                                                    \
  TRY(find_setup(function, &setup))

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  SETUP_BEGIN();
  REQUIRE(x > 0 && y > 0 && z > 0, CUDA_ERROR_INVALID_VALUE, "the block is (%d,%d,%d)", x, y, z);
  setup->block = (dim3){x, y, z};
  return CUDA_SUCCESS;
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  SETUP_BEGIN();
  setup->shared_bytes = bytes;
  return CUDA_SUCCESS;
}

CUresult cuParamSetSize(CUfunction function, unsigned bytes) {
  SETUP_BEGIN();
  REQUIRE(bytes <= MAX_BYTES, CUDA_ERROR_INVALID_VALUE, "parameters can have %d bytes", MAX_BYTES);
  setup->size = bytes;
  return CUDA_SUCCESS;
}

CUresult cuParamSetv(CUfunction function, int offset, void *value, unsigned bytes) {
  SETUP_BEGIN();
  REQUIRE_POINTER(value);
  REQUIRE(offset >= 0 && (size_t)offset + bytes <= MAX_BYTES, CUDA_ERROR_INVALID_VALUE,
          "parameters can have %d bytes", MAX_BYTES);
  memcpy(setup->parameters + offset, value, bytes);
  return CUDA_SUCCESS;
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  FORWARD(cuParamSetv(function, offset, &value, sizeof value));
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  FORWARD(cuParamSetv(function, offset, &value, sizeof value));
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
  SETUP_BEGIN();
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, setup->parameters, CU_LAUNCH_PARAM_BUFFER_SIZE,
                   &setup->size, CU_LAUNCH_PARAM_END};
  return cuLaunchKernel(function, width, height, 1, setup->block.x, setup->block.y, setup->block.z,
                        setup->shared_bytes, stream, NULL, extra);
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  FORWARD(cuLaunchGridAsync(function, width, height, NULL));
}

CUresult cuLaunch(CUfunction function) { FORWARD(cuLaunchGridAsync(function, 1, 1, NULL)); }

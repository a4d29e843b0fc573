/* Launches through the driver API. */
#include "runtime/driver.h"
#include "cuemu/driver_modules.h"
#include "runtime/launch.h"
#include <stdlib.h>

/* `extra` gives all the parameters in one buffer, laid out as the kernel has them. */
static CUresult launch_packed(const Registered *function, LaunchShape shape, void **extra) {
  const CuemuKernel *kernel = function->kernel;
  char *buffer = NULL;
  const size_t *bytes = NULL;
  for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
    if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) bytes = extra[1];
  }
  REQUIRE(!kernel->parameter_bytes || (buffer && bytes && *bytes >= kernel->parameter_bytes),
          CUDA_ERROR_INVALID_VALUE, "%s needs a buffer with %u bytes of parameters", kernel->name,
          kernel->parameter_bytes);
  void **arguments = emu_alloc((kernel->parameter_count + 1) * sizeof(void *));
  for (uint32_t i = 0; i < kernel->parameter_count; i++)
    arguments[i] = buffer + kernel->parameters[i].offset;
  CUresult result = (CUresult)launch_kernel(function, shape, arguments);
  free((void *)arguments);
  return result;
}

static CUresult launch(CUfunction handle, LaunchShape shape, void **arguments, void **extra) {
  Registered *function;
  api_call.is_launch = true;
  REQUIRE(handle, CUDA_ERROR_INVALID_HANDLE, "the function is null");
  TRY(find_kernel(handle, &function));
  REQUIRE(!arguments || !extra, CUDA_ERROR_INVALID_VALUE, "the arguments are given in two ways");
  return extra ? launch_packed(function, shape, extra)
               : (CUresult)launch_kernel(function, shape, arguments);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra) {
  LaunchShape shape = {
      {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, .stream = stream};
  FORWARD(launch(function, shape, arguments, extra));
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void **arguments) {
  LaunchShape shape = {{grid_x, grid_y, grid_z},
                       {block_x, block_y, block_z},
                       shared_bytes,
                       .stream = stream,
                       .is_cooperative = true};
  FORWARD(launch(function, shape, arguments, NULL));
}

/* Launches through the driver API. */
#include "runtime/driver/driver.h"
#include "runtime/launch/launch.h"

static cudaError_t check_function(CUfunction function) {
  api_call.is_launch = true;
  REQUIRE(function, CUDA_ERROR_INVALID_HANDLE, "the function is null");
  return cudaSuccess;
}

static cudaError_t launch(CUfunction function, LaunchShape shape, void **arguments, void **extra) {
  TRY(check_function(function));
  return launch_by_handle(function, shape, (Arguments){arguments, extra});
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

/* The attributes of the two APIs have one layout. */
static cudaError_t convert(const CUlaunchConfig *config, cudaLaunchConfig_t *same) {
  REQUIRE_POINTER(config);
  *same = (cudaLaunchConfig_t){{config->gridDimX, config->gridDimY, config->gridDimZ},
                               {config->blockDimX, config->blockDimY, config->blockDimZ},
                               config->sharedMemBytes,
                               config->hStream,
                               (cudaLaunchAttribute *)config->attrs,
                               config->numAttrs};
  return cudaSuccess;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **arguments,
                          void **extra) {
  DRIVER_BEGIN();
  cudaLaunchConfig_t same;
  TRY(check_function(kernel));
  TRY(convert(config, &same));
  return (CUresult)launch_by_config(kernel, &same, (Arguments){arguments, extra});
}

CUresult cuOccupancyMaxPotentialClusterSize(int *blocks, CUfunction kernel,
                                            const CUlaunchConfig *config) {
  DRIVER_BEGIN();
  cudaLaunchConfig_t same;
  TRY(convert(config, &same));
  return (CUresult)cudaOccupancyMaxPotentialClusterSize(blocks, kernel, &same);
}

CUresult cuOccupancyMaxActiveClusters(int *clusters, CUfunction kernel,
                                      const CUlaunchConfig *config) {
  DRIVER_BEGIN();
  cudaLaunchConfig_t same;
  TRY(convert(config, &same));
  return (CUresult)cudaOccupancyMaxActiveClusters(clusters, kernel, &same);
}

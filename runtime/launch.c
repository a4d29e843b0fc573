#include "runtime/launch.h"
#include "emu/grid.h"
#include "runtime/device.h"
#include "runtime/stream.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A launch's arguments may launch kernels themselves. */
enum { MAX_NESTED_LAUNCHES = 16 };

void (*before_launch)(void);

static _Thread_local struct {
  LaunchShape shape;
  CuemuSite *site;
} configurations[MAX_NESTED_LAUNCHES];
static _Thread_local unsigned configuration_count;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  unsigned at = configuration_count++ % MAX_NESTED_LAUNCHES;
  configurations[at].shape = (LaunchShape){grid, block, shared_bytes, .stream = stream};
  configurations[at].site = cuemu_call_site;
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream) {
  if (!configuration_count) emu_fail("a __global__ function was called without <<< >>>");
  unsigned at = --configuration_count % MAX_NESTED_LAUNCHES;
  *grid = configurations[at].shape.grid;
  *block = configurations[at].shape.block;
  *shared_bytes = configurations[at].shape.shared_bytes;
  *stream = configurations[at].shape.stream;
  cuemu_call_site = configurations[at].site;
  return cudaSuccess;
}

static unsigned max_threads(const CuemuKernel *kernel) {
  return kernel->max_threads ? kernel->max_threads : MAX_THREADS_PER_BLOCK;
}

static cudaError_t check_shape(const Registered *function, LaunchShape shape) {
  const CuemuKernel *kernel = function->kernel;
  dim3 grid = shape.grid, block = shape.block;
  REQUIRE(grid.x && grid.y && grid.z && grid.x <= INT_MAX && grid.y <= MAX_GRID_HEIGHT &&
              grid.z <= MAX_GRID_HEIGHT,
          cudaErrorInvalidValue,
          "%s gets a grid of (%u,%u,%u) blocks; it must be from (1,1,1) to (%d,%d,%d)",
          kernel->name, grid.x, grid.y, grid.z, INT_MAX, MAX_GRID_HEIGHT, MAX_GRID_HEIGHT);
  uint64_t threads = smaller((uint64_t)block.x * block.y, UINT32_MAX) * block.z;
  REQUIRE(threads && threads <= max_threads(kernel), cudaErrorInvalidValue,
          "%s gets blocks of (%u,%u,%u), which is %llu threads; it can have 1 to %u", kernel->name,
          block.x, block.y, block.z, (unsigned long long)threads, max_threads(kernel));
  REQUIRE(block.z <= MAX_BLOCK_DEPTH, cudaErrorInvalidValue,
          "%s gets blocks %u threads deep; the limit in z is %d", kernel->name, block.z,
          MAX_BLOCK_DEPTH);
  REQUIRE(shape.shared_bytes <= function->max_dynamic_shared, cudaErrorInvalidValue,
          "%s gets %zu bytes of dynamic shared memory; its limit is %u, which cudaFuncSetAttribute "
          "can raise to %u",
          kernel->name, shape.shared_bytes, (unsigned)function->max_dynamic_shared,
          OPT_IN_SHARED_BYTES - kernel->static_shared_bytes);
  return cudaSuccess;
}

cudaError_t launch_kernel(const Registered *function, LaunchShape shape, void **arguments) {
  const CuemuKernel *kernel = function->kernel;
  Stream *stream;
  api_call.is_launch = true;
  TRY(check_shape(function, shape));
  TRY(stream_find(shape.stream, &stream));
  REQUIRE(arguments || !kernel->parameter_count, cudaErrorInvalidValue, "%s gets no arguments",
          kernel->name);
  char *parameters = emu_alloc(kernel->parameter_bytes);
  for (uint32_t i = 0; i < kernel->parameter_count; i++)
    memcpy(parameters + kernel->parameters[i].offset, arguments[i], kernel->parameters[i].size);
  Launch launch = {function->module,
                   kernel,
                   {shape.grid.x, shape.grid.y, shape.grid.z},
                   {shape.block.x, shape.block.y, shape.block.z},
                   shape.shared_bytes,
                   device_limit(cudaLimitStackSize),
                   kernel->cluster,
                   false};
  if (before_launch) before_launch();
  stream_submit(stream, grid_new(&launch, parameters, api_call.site));
  free(parameters);
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  API_BEGIN();
  Registered *function;
  api_call.is_launch = true;
  TRY(find_kernel(kernel, &function));
  return launch_kernel(function, (LaunchShape){grid, block, shared_bytes, .stream = stream},
                       arguments);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
  API_BEGIN();
  Registered *function;
  REQUIRE_POINTER(attributes);
  TRY(find_kernel(kernel, &function));
  *attributes = (cudaFuncAttributes){.sharedSizeBytes = function->kernel->static_shared_bytes,
                                     .maxThreadsPerBlock = (int)max_threads(function->kernel),
                                     .numRegs = 32,
                                     .ptxVersion = 90,
                                     .binaryVersion = 90,
                                     .maxDynamicSharedSizeBytes = (int)function->max_dynamic_shared,
                                     .preferredShmemCarveout = -1};
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
  API_BEGIN();
  Registered *function;
  TRY(find_kernel(kernel, &function));
  if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
    return cudaSuccess; /* only a hint */
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
    emu_fail("cudaFuncSetAttribute: attribute %d is not supported", (int)attribute);
  unsigned most = OPT_IN_SHARED_BYTES - function->kernel->static_shared_bytes;
  REQUIRE((unsigned)value <= most, cudaErrorInvalidValue,
          "%s can have at most %u bytes of dynamic shared memory", function->kernel->name, most);
  function->max_dynamic_shared = value;
  return cudaSuccess;
}

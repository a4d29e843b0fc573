#include "runtime/launch/function.h"
#include "runtime/launch/registers.h"
#include "runtime/core/device.h"

enum {
  WARP_THREADS = 32,
  REGISTERS = 32, /* for a kernel that is not known to need more */
  ARCHITECTURE = 90,
  SHARED_GRANULE = 128,
  PORTABLE_CLUSTER = 8,
  LARGEST_CLUSTER = 16
};

unsigned function_max_threads(const Registered *function) {
  return function->kernel->max_threads ? function->kernel->max_threads : MAX_THREADS_PER_BLOCK;
}

/* A program that asks gets a block size that its registers allow too. */
static unsigned usable_threads(const Registered *function) {
  return smaller(function_max_threads(function), registers_max_threads(function->kernel));
}

dim3 function_cluster(const Registered *function) {
  CuemuDim fixed = function->kernel->cluster;
  if (fixed.x) return (dim3){fixed.x, fixed.y, fixed.z};
  return (dim3){function->cluster[0], function->cluster[1], function->cluster[2]};
}

unsigned function_max_cluster(const Registered *function) {
  return function->allows_large_clusters ? LARGEST_CLUSTER : PORTABLE_CLUSTER;
}

static size_t constant_bytes(const CuemuModule *module) {
  size_t bytes = 0;
  for (uint32_t i = 1; i < module->variable_count; i++)
    if (module->variables[i].kind == VARIABLE_CONSTANT) bytes += module->variables[i].size;
  return bytes;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
  API_BEGIN();
  Registered *function;
  REQUIRE_POINTER(attributes);
  TRY(find_kernel(kernel, &function));
  dim3 cluster = function_cluster(function);
  /* CUB picks its tuning by ptxVersion. A driver compiles older PTX for the device that it has. */
  int compiled_for = (int)function->module->architecture;
  *attributes =
      (cudaFuncAttributes){.sharedSizeBytes = function->kernel->static_shared_bytes,
                           .constSizeBytes = constant_bytes(function->module),
                           .localSizeBytes = function->kernel->local_bytes,
                           .maxThreadsPerBlock = (int)usable_threads(function),
                           .numRegs = function->kernel->registers_are_exact
                                          ? (int)function->kernel->registers
                                          : (int)larger(REGISTERS, function->kernel->registers),
                           .ptxVersion = compiled_for,
                           .binaryVersion = (int)larger(compiled_for, ARCHITECTURE),
                           .maxDynamicSharedSizeBytes = (int)function->max_dynamic_shared,
                           .preferredShmemCarveout = function->carveout - 1,
                           .clusterDimMustBeSet = function->kernel->cluster.x != 0,
                           .requiredClusterWidth = (int)cluster.x,
                           .requiredClusterHeight = (int)cluster.y,
                           .requiredClusterDepth = (int)cluster.z,
                           .nonPortableClusterSizeAllowed = function->allows_large_clusters};
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
  API_BEGIN();
  Registered *function;
  TRY(find_kernel(kernel, &function));
  unsigned most = OPT_IN_SHARED_BYTES - function->kernel->static_shared_bytes;
  switch (attribute) {
  case cudaFuncAttributeMaxDynamicSharedMemorySize:
    REQUIRE((unsigned)value <= most, cudaErrorInvalidValue,
            "%s can have at most %u bytes of dynamic shared memory", function->kernel->name, most);
    function->max_dynamic_shared = value;
    return cudaSuccess;
  case cudaFuncAttributePreferredSharedMemoryCarveout:
    REQUIRE(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared,
            cudaErrorInvalidValue, "the carveout is a percentage, not %d", value);
    function->carveout = value + 1;
    return cudaSuccess;
  case cudaFuncAttributeRequiredClusterWidth:
  case cudaFuncAttributeRequiredClusterHeight:
  case cudaFuncAttributeRequiredClusterDepth:
    REQUIRE(!function->kernel->cluster.x, cudaErrorInvalidValue,
            "__cluster_dims__ has fixed the cluster of %s", function->kernel->name);
    function->cluster[attribute - cudaFuncAttributeRequiredClusterWidth] = value;
    return cudaSuccess;
  case cudaFuncAttributeNonPortableClusterSizeAllowed:
    function->allows_large_clusters = value;
    return cudaSuccess;
  case cudaFuncAttributeClusterSchedulingPolicyPreference: return cudaSuccess; /* only a hint */
  default: return api_fail(cudaErrorInvalidValue, "attribute %d cannot be set", (int)attribute);
  }
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache preference) {
  API_BEGIN();
  Registered *function;
  REQUIRE((unsigned)preference <= cudaFuncCachePreferEqual, cudaErrorInvalidValue,
          "%d is not a cudaFuncCache", (int)preference);
  return find_kernel(kernel, &function);
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig bank_size) {
  API_BEGIN();
  Registered *function;
  TRY(find_kernel(kernel, &function));
  return cudaDeviceSetSharedMemConfig(bank_size);
}

cudaError_t cudaFuncGetName(const char **name, const void *kernel) {
  API_BEGIN();
  Registered *function;
  REQUIRE_POINTER(name);
  TRY(find_kernel(kernel, &function));
  *name = function->kernel->symbol;
  return cudaSuccess;
}

cudaError_t cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset, size_t *size) {
  API_BEGIN();
  Registered *function;
  TRY(find_kernel(kernel, &function));
  REQUIRE(index < function->kernel->parameter_count, cudaErrorInvalidValue,
          "%s has no parameter %zu", function->kernel->name, index);
  if (offset) *offset = function->kernel->parameters[index].offset;
  if (size) *size = function->kernel->parameters[index].size;
  return cudaSuccess;
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *handle, const void *kernel) {
  API_BEGIN();
  Registered *function;
  REQUIRE_POINTER(handle);
  TRY(find_kernel(kernel, &function));
  *handle = (cudaFunction_t)function->handle;
  return cudaSuccess;
}

cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *kernel) {
  API_BEGIN();
  return cudaGetFuncBySymbol((cudaFunction_t *)handle, kernel);
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute,
                                            int value, int device) {
  API_BEGIN();
  TRY(device_check_number(device));
  return cudaFuncSetAttribute(kernel, attribute, value);
}

/* ---- Occupancy ---- */

static unsigned blocks_per_multiprocessor(const Registered *function, uint64_t threads,
                                          size_t shared_bytes) {
  if (threads > function_max_threads(function) || shared_bytes > function->max_dynamic_shared)
    return 0;
  shared_bytes += function->kernel->static_shared_bytes + RESERVED_SHARED_BYTES;
  return smaller(
      smaller(MULTIPROCESSOR_BLOCKS, MULTIPROCESSOR_THREADS / round_up(threads, WARP_THREADS)),
      MULTIPROCESSOR_SHARED_BYTES / round_up(shared_bytes, SHARED_GRANULE));
}

uint64_t function_max_resident_blocks(const Registered *function, unsigned threads,
                                      size_t shared_bytes) {
  return (uint64_t)blocks_per_multiprocessor(function, threads, shared_bytes) *
         device_multiprocessors();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags) {
  API_BEGIN();
  Registered *function;
  REQUIRE_POINTER(blocks);
  REQUIRE_FLAGS(flags, cudaOccupancyDisableCachingOverride);
  REQUIRE(threads > 0, cudaErrorInvalidValue, "a block cannot have %d threads", threads);
  TRY(find_kernel(kernel, &function));
  *blocks = (int)blocks_per_multiprocessor(function, threads, shared_bytes);
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared_bytes) {
  API_BEGIN();
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads,
                                                                shared_bytes, cudaOccupancyDefault);
}

cudaError_t cuemuBestBlockSize(int *blocks, int *threads, const void *kernel,
                               size_t (*shared_bytes_for)(int threads, void *context),
                               void *context, int most_threads) {
  API_BEGIN();
  Registered *function;
  REQUIRE_POINTER(blocks);
  REQUIRE_POINTER(threads);
  REQUIRE(most_threads >= 0, cudaErrorInvalidValue, "the limit on threads is negative");
  TRY(find_kernel(kernel, &function));
  int limit =
      (int)smaller(most_threads ? most_threads : MAX_THREADS_PER_BLOCK, usable_threads(function));
  *blocks = *threads = 0;
  for (int size = limit; size > 0; size = (size - 1) / WARP_THREADS * WARP_THREADS) {
    int resident = device_multiprocessors() *
                   (int)blocks_per_multiprocessor(function, size, shared_bytes_for(size, context));
    if (resident * size <= *blocks * *threads) continue;
    *blocks = resident;
    *threads = size;
  }
  return cudaSuccess;
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, const void *kernel,
                                                      int blocks, int threads) {
  API_BEGIN();
  Registered *function;
  REQUIRE_POINTER(shared_bytes);
  TRY(find_kernel(kernel, &function));
  REQUIRE(threads > 0 && blocks > 0 &&
              (unsigned)blocks <= blocks_per_multiprocessor(function, threads, 0),
          cudaErrorInvalidValue, "%d blocks of %d threads never fit a multiprocessor", blocks,
          threads);
  size_t share = MULTIPROCESSOR_SHARED_BYTES / blocks / SHARED_GRANULE * SHARED_GRANULE;
  *shared_bytes = smaller(function->max_dynamic_shared,
                          share - RESERVED_SHARED_BYTES - function->kernel->static_shared_bytes);
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *blocks, const void *kernel,
                                                 const cudaLaunchConfig_t *config) {
  API_BEGIN();
  Registered *function;
  REQUIRE_POINTER(blocks);
  REQUIRE_POINTER(config);
  TRY(find_kernel(kernel, &function));
  *blocks = (int)function_max_cluster(function);
  return cudaSuccess;
}

static uint64_t volume(dim3 dim) { return dim_volume((CuemuDim){dim.x, dim.y, dim.z}); }

cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *kernel,
                                           const cudaLaunchConfig_t *config) {
  API_BEGIN();
  Registered *function;
  REQUIRE_POINTER(clusters);
  REQUIRE_POINTER(config);
  TRY(find_kernel(kernel, &function));
  uint64_t size = volume(function_cluster(function));
  for (const cudaLaunchAttribute *at = config->attrs; at < config->attrs + config->numAttrs; at++)
    if (at->id == cudaLaunchAttributeClusterDimension)
      size = volume((dim3){at->val.clusterDim.x, at->val.clusterDim.y, at->val.clusterDim.z});
  REQUIRE(size && size <= function_max_cluster(function), cudaErrorInvalidClusterSize,
          "a cluster of %s has 1 to %u blocks", function->kernel->name,
          function_max_cluster(function));
  REQUIRE(volume(config->blockDim), cudaErrorInvalidValue, "the block is empty");
  uint64_t each =
      blocks_per_multiprocessor(function, volume(config->blockDim), config->dynamicSmemBytes);
  *clusters = each ? (int)larger(1, each * device_multiprocessors() / size) : 0;
  return cudaSuccess;
}

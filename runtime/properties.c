/* What the device says about itself. */
#include "emu/arena.h"
#include "runtime/device.h"
#include <limits.h>

static const cudaDeviceProp fixed = {
    .name = "cuemu CPU emulator",
    .sharedMemPerBlock = DEFAULT_SHARED_BYTES,
    .regsPerBlock = 65536,
    .warpSize = 32,
    .memPitch = INT_MAX,
    .maxThreadsPerBlock = MAX_THREADS_PER_BLOCK,
    .maxThreadsDim = {MAX_THREADS_PER_BLOCK, MAX_THREADS_PER_BLOCK, MAX_BLOCK_DEPTH},
    .maxGridSize = {INT_MAX, MAX_GRID_HEIGHT, MAX_GRID_HEIGHT},
    .totalConstMem = 65536,
    .major = 9,
    .minor = 0,
    .textureAlignment = 512,
    .multiProcessorCount = 4,
    .canMapHostMemory = 1,
    .concurrentKernels = 1,
    .asyncEngineCount = 3,
    .unifiedAddressing = 1,
    .memoryBusWidth = 5120,
    .l2CacheSize = 50 << 20,
    .maxThreadsPerMultiProcessor = 2048,
    .sharedMemPerMultiprocessor = 228 << 10,
    .regsPerMultiprocessor = 65536,
    .managedMemory = 1,
    .concurrentManagedAccess = 1,
    .sharedMemPerBlockOptin = OPT_IN_SHARED_BYTES,
    .maxBlocksPerMultiProcessor = 32,
    .reservedSharedMemPerBlock = 1024,
    .clockRate = 1000000,
    .memoryClockRate = 2619000,
    .deviceOverlap = 1,
};

/* Each of these fits the low half of its field. */
#define FROM(attribute, field) {cudaDevAttr##attribute, offsetof(cudaDeviceProp, field)}
static const struct {
  cudaDeviceAttr attribute;
  size_t offset;
} fields[] = {
    FROM(MaxThreadsPerBlock, maxThreadsPerBlock),
    FROM(MaxBlockDimX, maxThreadsDim[0]),
    FROM(MaxBlockDimY, maxThreadsDim[1]),
    FROM(MaxBlockDimZ, maxThreadsDim[2]),
    FROM(MaxGridDimX, maxGridSize[0]),
    FROM(MaxGridDimY, maxGridSize[1]),
    FROM(MaxGridDimZ, maxGridSize[2]),
    FROM(MaxSharedMemoryPerBlock, sharedMemPerBlock),
    FROM(TotalConstantMemory, totalConstMem),
    FROM(WarpSize, warpSize),
    FROM(MaxPitch, memPitch),
    FROM(MaxRegistersPerBlock, regsPerBlock),
    FROM(ClockRate, clockRate),
    FROM(GpuOverlap, deviceOverlap),
    FROM(MultiProcessorCount, multiProcessorCount),
    FROM(KernelExecTimeout, kernelExecTimeoutEnabled),
    FROM(Integrated, integrated),
    FROM(CanMapHostMemory, canMapHostMemory),
    FROM(ComputeMode, computeMode),
    FROM(ConcurrentKernels, concurrentKernels),
    FROM(MemoryClockRate, memoryClockRate),
    FROM(GlobalMemoryBusWidth, memoryBusWidth),
    FROM(L2CacheSize, l2CacheSize),
    FROM(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
    FROM(UnifiedAddressing, unifiedAddressing),
    FROM(ComputeCapabilityMajor, major),
    FROM(ComputeCapabilityMinor, minor),
    FROM(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor),
    FROM(ManagedMemory, managedMemory),
    FROM(ConcurrentManagedAccess, concurrentManagedAccess),
    FROM(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin),
    FROM(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor),
};

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
  API_ENTER();
  REQUIRE_POINTER(properties);
  TRY(device_check_number(device));
  *properties = fixed;
  properties->totalGlobalMem = arena_capacity();
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
  API_ENTER();
  REQUIRE_POINTER(value);
  TRY(device_check_number(device));
  for (size_t i = 0; i < COUNT_OF(fields); i++) {
    if (fields[i].attribute != attribute) continue;
    *value = *(const int *)((const char *)&fixed + fields[i].offset);
    return cudaSuccess;
  }
  emu_fail("cudaDeviceGetAttribute: attribute %d is not supported", (int)attribute);
}

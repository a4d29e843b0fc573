/* A device's properties and attributes. Where cuemu behaves as an H100 does, the values are an
 * H100's. */
#include "base/identity.h"
#include "abi/debugger.h"
#include "cuda.h"
#include "runtime/core/device.h"
#include <limits.h>
#include <stdio.h>
#include <string.h>

_Static_assert(DEVICE_CUDA_VERSION == CUDA_VERSION, "nvidia-smi names the version of the headers");

static const cudaDeviceProp fixed = {
    .name = DEVICE_NAME,
    .uuid = {DEVICE_UUID},
    .sharedMemPerBlock = DEFAULT_SHARED_BYTES,
    .regsPerBlock = 65536,
    .warpSize = 32,
    .memPitch = INT_MAX,
    .maxThreadsPerBlock = MAX_THREADS_PER_BLOCK,
    .maxThreadsDim = {MAX_THREADS_PER_BLOCK, MAX_THREADS_PER_BLOCK, MAX_BLOCK_DEPTH},
    .maxGridSize = {INT_MAX, MAX_GRID_HEIGHT, MAX_GRID_HEIGHT},
    .totalConstMem = 65536,
    .major = DEVICE_MAJOR,
    .minor = DEVICE_MINOR,
    .textureAlignment = 512,
    .texturePitchAlignment = 32,
    .canMapHostMemory = 1,
    .maxTexture1D = 131072,
    .maxTexture1DMipmap = 32768,
    .maxTexture1DLinear = 1 << 28,
    .maxTexture2D = {131072, 65536},
    .maxTexture2DMipmap = {32768, 32768},
    .maxTexture2DLinear = {131072, 65000, 2097120},
    .maxTexture2DGather = {32768, 32768},
    .maxTexture3D = {16384, 16384, 16384},
    .maxTexture3DAlt = {8192, 8192, 32768},
    .maxTextureCubemap = 32768,
    .maxTexture1DLayered = {32768, 2048},
    .maxTexture2DLayered = {32768, 32768, 2048},
    .maxTextureCubemapLayered = {32768, 2046},
    .maxSurface1D = 32768,
    .maxSurface2D = {131072, 65536},
    .maxSurface3D = {16384, 16384, 16384},
    .maxSurface1DLayered = {32768, 2048},
    .maxSurface2DLayered = {32768, 32768, 2048},
    .maxSurfaceCubemap = 32768,
    .maxSurfaceCubemapLayered = {32768, 2046},
    .surfaceAlignment = 512,
    .concurrentKernels = 1,
    .asyncEngineCount = 3,
    .unifiedAddressing = 1,
    .memoryBusWidth = 5120,
    .l2CacheSize = 50 << 20,
    .persistingL2CacheMaxSize = PERSISTING_L2_BYTES,
    .maxThreadsPerMultiProcessor = MULTIPROCESSOR_THREADS,
    .streamPrioritiesSupported = 1,
    .globalL1CacheSupported = 1,
    .localL1CacheSupported = 1,
    .sharedMemPerMultiprocessor = MULTIPROCESSOR_SHARED_BYTES,
    .regsPerMultiprocessor = 65536,
    .managedMemory = 1,
    .concurrentManagedAccess = 1,
    .computePreemptionSupported = 1,
    .canUseHostPointerForRegisteredMem = 1,
    .cooperativeLaunch = 1,
    .sharedMemPerBlockOptin = OPT_IN_SHARED_BYTES,
    .maxBlocksPerMultiProcessor = MULTIPROCESSOR_BLOCKS,
    .accessPolicyMaxWindowSize = 134217728,
    .reservedSharedMemPerBlock = RESERVED_SHARED_BYTES,
    .hostRegisterSupported = 1,
    .memoryPoolsSupported = 1,
    .clusterLaunch = 1,
    .deviceNumaId = -1,
    .clockRate = 1000000,
    .memoryClockRate = 2619000,
    .deviceOverlap = 1,
    .singleToDoublePrecisionPerfRatio = 2,
};

/* The field of cudaDeviceProp that holds each attribute. An attribute is an int, so only the low 32
 * bits of a size_t are read. An attribute that is in neither table is 0, which means that the
 * feature is missing. */
#define FROM(attribute, field) [cudaDevAttr##attribute] = offsetof(cudaDeviceProp, field)
#define FROM_2D(attribute, field)                                                                  \
  FROM(attribute##Width, field[0]), FROM(attribute##Height, field[1])
#define FROM_3D(attribute, field) FROM_2D(attribute, field), FROM(attribute##Depth, field[2])
static const unsigned short offsets[CU_DEVICE_ATTRIBUTE_MAX] = {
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
    FROM(TextureAlignment, textureAlignment),
    FROM(GpuOverlap, deviceOverlap),
    FROM(MultiProcessorCount, multiProcessorCount),
    FROM(CanMapHostMemory, canMapHostMemory),
    FROM(MaxTexture1DWidth, maxTexture1D),
    FROM_2D(MaxTexture2D, maxTexture2D),
    FROM_3D(MaxTexture3D, maxTexture3D),
    FROM_2D(MaxTexture2DLayered, maxTexture2DLayered),
    FROM(MaxTexture2DLayeredLayers, maxTexture2DLayered[2]),
    FROM(SurfaceAlignment, surfaceAlignment),
    FROM(ConcurrentKernels, concurrentKernels),
    FROM(PciBusId, pciBusID),
    FROM(MemoryClockRate, memoryClockRate),
    FROM(GlobalMemoryBusWidth, memoryBusWidth),
    FROM(L2CacheSize, l2CacheSize),
    FROM(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
    FROM(AsyncEngineCount, asyncEngineCount),
    FROM(UnifiedAddressing, unifiedAddressing),
    FROM(MaxTexture1DLayeredWidth, maxTexture1DLayered[0]),
    FROM(MaxTexture1DLayeredLayers, maxTexture1DLayered[1]),
    FROM_2D(MaxTexture2DGather, maxTexture2DGather),
    FROM(MaxTexture3DWidthAlt, maxTexture3DAlt[0]),
    FROM(MaxTexture3DHeightAlt, maxTexture3DAlt[1]),
    FROM(MaxTexture3DDepthAlt, maxTexture3DAlt[2]),
    FROM(TexturePitchAlignment, texturePitchAlignment),
    FROM(MaxTextureCubemapWidth, maxTextureCubemap),
    FROM(MaxTextureCubemapLayeredWidth, maxTextureCubemapLayered[0]),
    FROM(MaxTextureCubemapLayeredLayers, maxTextureCubemapLayered[1]),
    FROM(MaxSurface1DWidth, maxSurface1D),
    FROM_2D(MaxSurface2D, maxSurface2D),
    FROM_3D(MaxSurface3D, maxSurface3D),
    FROM(MaxSurface1DLayeredWidth, maxSurface1DLayered[0]),
    FROM(MaxSurface1DLayeredLayers, maxSurface1DLayered[1]),
    FROM_2D(MaxSurface2DLayered, maxSurface2DLayered),
    FROM(MaxSurface2DLayeredLayers, maxSurface2DLayered[2]),
    FROM(MaxSurfaceCubemapWidth, maxSurfaceCubemap),
    FROM(MaxSurfaceCubemapLayeredWidth, maxSurfaceCubemapLayered[0]),
    FROM(MaxSurfaceCubemapLayeredLayers, maxSurfaceCubemapLayered[1]),
    FROM(MaxTexture1DLinearWidth, maxTexture1DLinear),
    FROM_2D(MaxTexture2DLinear, maxTexture2DLinear),
    FROM(MaxTexture2DLinearPitch, maxTexture2DLinear[2]),
    FROM_2D(MaxTexture2DMipmapped, maxTexture2DMipmap),
    FROM(ComputeCapabilityMajor, major),
    FROM(ComputeCapabilityMinor, minor),
    FROM(MaxTexture1DMipmappedWidth, maxTexture1DMipmap),
    FROM(StreamPrioritiesSupported, streamPrioritiesSupported),
    FROM(GlobalL1CacheSupported, globalL1CacheSupported),
    FROM(LocalL1CacheSupported, localL1CacheSupported),
    FROM(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor),
    FROM(MaxRegistersPerMultiprocessor, regsPerMultiprocessor),
    FROM(ManagedMemory, managedMemory),
    FROM(MultiGpuBoardGroupID, multiGpuBoardGroupID),
    FROM(SingleToDoublePrecisionPerfRatio, singleToDoublePrecisionPerfRatio),
    FROM(ConcurrentManagedAccess, concurrentManagedAccess),
    FROM(ComputePreemptionSupported, computePreemptionSupported),
    FROM(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem),
    FROM(CooperativeLaunch, cooperativeLaunch),
    FROM(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin),
    FROM(HostRegisterSupported, hostRegisterSupported),
    FROM(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor),
    FROM(MaxPersistingL2CacheSize, persistingL2CacheMaxSize),
    FROM(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize),
    FROM(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock),
    FROM(MemoryPoolsSupported, memoryPoolsSupported),
    FROM(ClusterLaunch, clusterLaunch),
    FROM(NumaId, deviceNumaId),
};

/* The attributes that have no field. */
static const int others[CU_DEVICE_ATTRIBUTE_MAX] = {
    [CU_DEVICE_ATTRIBUTE_CAN_TEX2D_GATHER] = 1,
    [CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED] = 1,
    [CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED] = 1,
    [CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT] = 4,
};

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
  API_ENTER();
  REQUIRE_POINTER(properties);
  TRY(device_check_number(device));
  *properties = fixed;
  properties->totalGlobalMem = memory_capacity();
  properties->multiProcessorCount = device_multiprocessors();
  properties->multiGpuBoardGroupID = device;
  properties->pciBusID = device + 1;
  properties->uuid.bytes[sizeof properties->uuid - 1] = (char)device;
  return cudaSuccess;
}

void devices_tell_debugger(int count) {
  cuemu_debugged_devices = (CuemuDevices){fixed.name,
                                          count,
                                          fixed.major,
                                          fixed.minor,
                                          device_multiprocessors(),
                                          fixed.maxThreadsPerMultiProcessor};
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
  API_ENTER();
  cudaDeviceProp properties;
  REQUIRE_POINTER(value);
  TRY(cudaGetDeviceProperties(&properties, device));
  REQUIRE(attribute > 0 && attribute < COUNT_OF(offsets), cudaErrorInvalidValue,
          "there is no attribute %d", (int)attribute);
  *value = others[attribute];
  if (offsets[attribute])
    memcpy(value, (const char *)&properties + offsets[attribute], sizeof *value);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int capacity, int device) {
  API_ENTER();
  REQUIRE_POINTER(text);
  REQUIRE(capacity > 0, cudaErrorInvalidValue, "there is no room for the text");
  TRY(device_check_number(device));
  snprintf(text, capacity, "0000:%02X:00.0", device + 1);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text) {
  API_ENTER();
  REQUIRE_POINTER(device);
  REQUIRE_POINTER(text);
  unsigned domain, bus, slot;
  if (sscanf(text, "%x:%x:%x", &domain, &bus, &slot) != 3) {
    domain = 0;
    REQUIRE(sscanf(text, "%x:%x", &bus, &slot) == 2, cudaErrorInvalidValue,
            "the text is not of the form DOMAIN:BUS:DEVICE");
  }
  REQUIRE(!domain && !slot && bus - 1 < (unsigned)device_count(), cudaErrorInvalidDevice,
          "there is no device at that address");
  *device = (int)bus - 1;
  return cudaSuccess;
}

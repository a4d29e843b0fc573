/* The driver API for allocations. */
#include "runtime/core/context.h"
#include "runtime/driver/driver.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/pool.h"

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  DRIVER_BEGIN();
  REQUIRE(bytes, CUDA_ERROR_INVALID_VALUE, "the size is 0");
  return (CUresult)cudaMalloc((void **)address, bytes);
}

CUresult cuMemAllocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                         unsigned element_size) {
  DRIVER_BEGIN();
  REQUIRE(element_size == 4 || element_size == 8 || element_size == 16, CUDA_ERROR_INVALID_VALUE,
          "the element size must be 4, 8 or 16");
  return (CUresult)cudaMallocPitch((void **)address, pitch, width, height);
}

CUresult cuMemGetAddressRange(CUdeviceptr *start, size_t *bytes, CUdeviceptr address) {
  DRIVER_BEGIN();
  const Region *region = arena_find_live(as_pointer(address));
  REQUIRE(region, CUDA_ERROR_NOT_FOUND, "the address is in no allocation");
  if (start) *start = (uintptr_t)region->fast.base;
  if (bytes) *bytes = region->size;
  return CUDA_SUCCESS;
}

/* `region` is NULL for ordinary memory. */
static void describe(const Region *region, CUpointer_attribute attribute, void *pointer,
                     void *value) {
  switch (attribute) {
  case CU_POINTER_ATTRIBUTE_CONTEXT:
    *(CUcontext *)value = region ? context_numbered(region->device) : NULL;
    break;
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    *(unsigned *)value = !region                    ? 0
                         : region_is_pinned(region) ? CU_MEMORYTYPE_HOST
                                                    : CU_MEMORYTYPE_DEVICE;
    break;
  case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: *(void **)value = region ? pointer : NULL; break;
  case CU_POINTER_ATTRIBUTE_HOST_POINTER:
    *(void **)value = !region || region_is_host_visible(region) ? pointer : NULL;
    break;
  case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: /* by default, only managed memory has it set */
  case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    *(unsigned *)value = region && region->kind == MEMORY_MANAGED;
    break;
  case CU_POINTER_ATTRIBUTE_MAPPED: *(unsigned *)value = region != NULL; break;
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    *(int *)value = region ? region_device(region) : cudaInvalidDeviceId;
    break;
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    if (region) *(void **)value = region->fast.base;
    break;
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    if (region) *(size_t *)value = region->size;
    break;
  case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: *(CUmemoryPool *)value = pool_of(region); break;
  default: emu_fail("%s: attribute %d is not supported", api_call.name, (int)attribute);
  }
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
  DRIVER_ENTER();
  REQUIRE(count && attributes && values, CUDA_ERROR_INVALID_VALUE, "a list is null or empty");
  for (unsigned i = 0; i < count; i++) {
    REQUIRE_POINTER(values[i]);
    describe(arena_find_live(as_pointer(address)), attributes[i], as_pointer(address), values[i]);
  }
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  DRIVER_ENTER();
  const Region *region = arena_find_live(as_pointer(address));
  REQUIRE(region, CUDA_ERROR_INVALID_VALUE, "the address is in no allocation");
  REQUIRE(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || region_is_host_visible(region),
          CUDA_ERROR_INVALID_VALUE, "the host cannot reach this memory");
  return cuPointerGetAttributes(1, &attribute, &value, address);
}

static cudaMemLocation as_location(CUmemLocation location) {
  return (cudaMemLocation){(cudaMemLocationType)location.type, location.id};
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  FORWARD(cudaMemGetInfo(free_bytes, total_bytes));
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
  FORWARD(cudaMallocManaged((void **)address, bytes, flags));
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
  FORWARD(cudaMallocAsync((void **)address, bytes, stream));
}

CUresult cuMemFree(CUdeviceptr address) { FORWARD(cudaFree(as_pointer(address))); }

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  FORWARD(cudaFreeAsync(as_pointer(address), stream));
}

CUresult cuMemAllocHost(void **pointer, size_t bytes) { FORWARD(cudaMallocHost(pointer, bytes)); }

CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  FORWARD(cudaHostAlloc(pointer, bytes, flags));
}

CUresult cuMemFreeHost(void *pointer) { FORWARD(cudaFreeHost(pointer)); }

CUresult cuMemHostRegister(void *start, size_t bytes, unsigned flags) {
  FORWARD(cudaHostRegister(start, bytes, flags));
}

CUresult cuMemHostUnregister(void *start) { FORWARD(cudaHostUnregister(start)); }

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *pointer, unsigned flags) {
  FORWARD(cudaHostGetDevicePointer((void **)address, pointer, flags));
}

CUresult cuMemHostGetFlags(unsigned *flags, void *pointer) {
  FORWARD(cudaHostGetFlags(flags, pointer));
}

CUresult cuMemPrefetchAsync(CUdeviceptr start, size_t bytes, CUmemLocation location, unsigned flags,
                            CUstream stream) {
  FORWARD(cudaMemPrefetchAsync(as_pointer(start), bytes, as_location(location), flags, stream));
}

CUresult cuMemAdvise(CUdeviceptr start, size_t bytes, CUmem_advise advice, CUmemLocation location) {
  FORWARD(cudaMemAdvise(as_pointer(start), bytes, (cudaMemoryAdvise)advice, as_location(location)));
}

/* Virtual memory management. An address reservation is an allocation whose parts each have their
 * own access rights. Physical memory is emulated by saving its contents when it is
 * unmapped, and copying them to where it is mapped next. */
#include "runtime/core/handle.h"
#include "runtime/driver/driver.h"
#include "runtime/memory/memory.h"
#include <stdlib.h>
#include <string.h>

typedef struct Physical {
  size_t bytes;
  CUmemAllocationProp properties;
  bool is_released;
  CUdeviceptr mapped_at;       /* or 0 */
  void *contents;              /* saved while it is not mapped */
  struct Physical *next;       /* in the list of mapped allocations */
  uint8_t rights[MAX_DEVICES]; /* that each device has been given since it was mapped */
} Physical;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Physical *mapped;

static cudaError_t check_size(size_t bytes) {
  REQUIRE(bytes && bytes % MAPPING_GRANULE == 0, CUDA_ERROR_INVALID_VALUE,
          "%zu is not a multiple of the granularity, %d", bytes, MAPPING_GRANULE);
  return cudaSuccess;
}

static cudaError_t check_properties(const CUmemAllocationProp *properties) {
  REQUIRE_POINTER(properties);
  REQUIRE(properties->type == CU_MEM_ALLOCATION_TYPE_PINNED &&
              properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE,
          CUDA_ERROR_INVALID_VALUE, "the properties must ask for pinned memory on a device");
  return device_check_number(properties->location.id);
}

static cudaError_t find_reservation(CUdeviceptr start, size_t bytes, Region **region) {
  TRY(check_size(bytes));
  *region = arena_find_live(as_pointer(start));
  REQUIRE(*region && (*region)->flags & REGION_RESERVED &&
              region_holds(*region, as_pointer(start), bytes) && start % MAPPING_GRANULE == 0,
          CUDA_ERROR_INVALID_VALUE, "the range is not an aligned part of a reservation");
  return cudaSuccess;
}

static size_t overlap(const Physical *physical, CUdeviceptr start, size_t bytes) {
  uint64_t from = larger(start, physical->mapped_at),
           to = smaller(start + bytes, physical->mapped_at + physical->bytes);
  return to > from ? to - from : 0;
}

static size_t bytes_mapped(CUdeviceptr start, size_t bytes) {
  size_t sum = 0;
  for (const Physical *physical = mapped; physical; physical = physical->next)
    sum += overlap(physical, start, bytes);
  return sum;
}

static void set_rights(Region *region, CUdeviceptr start, size_t bytes, Rights rights) {
  memset(region->rights + (start - (uintptr_t)region->fast.base) / MAPPING_GRANULE, rights,
         bytes / MAPPING_GRANULE);
  region_update_open_bytes(region);
}

static void free_if_unused(Physical *physical) {
  if (!physical->is_released || physical->mapped_at) return;
  free(physical->contents);
  free(physical);
}

CUresult cuMemGetAllocationGranularity(size_t *bytes, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags which) {
  DRIVER_ENTER();
  REQUIRE_POINTER(bytes);
  REQUIRE_FLAGS(which, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
  TRY(check_properties(properties));
  *bytes = MAPPING_GRANULE;
  return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr *start, size_t bytes, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
  DRIVER_ENTER();
  void *memory;
  (void)hint;
  REQUIRE_POINTER(start);
  REQUIRE_FLAGS(flags, 0);
  REQUIRE(!(alignment & (alignment - 1)), CUDA_ERROR_INVALID_VALUE,
          "the alignment is no power of two");
  TRY(check_size(bytes));
  alignment = larger(alignment, MAPPING_GRANULE);
  TRY(memory_allocate(&memory, larger(bytes, bytes + alignment - MAPPING_GRANULE), MEMORY_DEVICE,
                      REGION_RESERVED));
  *start = round_up((uintptr_t)memory, alignment);
  return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr start, size_t bytes) {
  DRIVER_ENTER();
  HOLD(&lock);
  Region *region;
  TRY(find_reservation(start, bytes, &region));
  REQUIRE(!bytes_mapped((uintptr_t)region->fast.base, region->size), CUDA_ERROR_INVALID_VALUE,
          "part of the range is still mapped");
  memory_free(region, api_call.site);
  return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t bytes,
                     const CUmemAllocationProp *properties, unsigned long long flags) {
  DRIVER_ENTER();
  REQUIRE_POINTER(handle);
  REQUIRE_FLAGS(flags, 0);
  TRY(check_size(bytes));
  TRY(check_properties(properties));
  REQUIRE(bytes <= memory_capacity(), CUDA_ERROR_OUT_OF_MEMORY,
          "%zu bytes are more than the device has", bytes);
  Physical *physical = handle_new(HANDLE_PHYSICAL, sizeof *physical);
  *physical = (Physical){.bytes = bytes, .properties = *properties};
  *handle = (uintptr_t)physical;
  return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  DRIVER_ENTER();
  HOLD(&lock);
  Physical *physical = as_pointer(handle);
  TRY(handle_check(HANDLE_PHYSICAL, physical));
  handle_forget(HANDLE_PHYSICAL, physical);
  physical->is_released = true;
  free_if_unused(physical);
  return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties,
                                                CUmemGenericAllocationHandle handle) {
  DRIVER_ENTER();
  const Physical *physical = as_pointer(handle);
  REQUIRE_POINTER(properties);
  TRY(handle_check(HANDLE_PHYSICAL, physical));
  *properties = physical->properties;
  return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr start, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
  DRIVER_ENTER();
  HOLD(&lock);
  Region *region;
  Physical *physical = as_pointer(handle);
  REQUIRE_FLAGS(flags, 0);
  TRY(handle_check(HANDLE_PHYSICAL, physical));
  TRY(find_reservation(start, bytes, &region));
  REQUIRE(!offset && bytes == physical->bytes, CUDA_ERROR_NOT_SUPPORTED,
          "physical memory can be mapped only whole");
  REQUIRE(!bytes_mapped(start, bytes), CUDA_ERROR_INVALID_VALUE,
          "part of the range is mapped already");
  if (physical->mapped_at)
    emu_fail("cuMemMap: mapping memory at two addresses at once is not supported");
  if (physical->contents) {
    set_rights(region, start, bytes, RIGHTS_READ_WRITE);
    TRY(cudaMemcpy(as_pointer(start), physical->contents, bytes, cudaMemcpyHostToDevice));
    TRY(cudaStreamSynchronize(NULL));
  }
  set_rights(region, start, bytes, RIGHTS_NONE);
  free(physical->contents);
  *physical = (Physical){bytes, physical->properties, .mapped_at = start, .next = mapped};
  mapped = physical;
  return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr start, size_t bytes) {
  DRIVER_ENTER();
  HOLD(&lock);
  Region *region;
  TRY(find_reservation(start, bytes, &region));
  for (const Physical *physical = mapped; physical; physical = physical->next)
    REQUIRE(overlap(physical, start, bytes) % physical->bytes == 0, CUDA_ERROR_INVALID_VALUE,
            "a mapping can be undone only whole");
  for (int device = 0; device < device_count(); device++) TRY(device_wait(device));
  for (Physical **link = &mapped, *physical; (physical = *link);) {
    if (!overlap(physical, start, bytes)) {
      link = &physical->next;
      continue;
    }
    *link = physical->next;
    if (!physical->is_released)
      physical->contents = memcpy(emu_resize(NULL, physical->bytes),
                                  as_pointer(physical->mapped_at), physical->bytes);
    physical->mapped_at = 0;
    free_if_unused(physical);
  }
  set_rights(region, start, bytes, RIGHTS_UNMAPPED);
  return CUDA_SUCCESS;
}

/* The checks do not know which device makes an access, so they allow what any device may do. */
static Rights grant(Physical *physical, const CUmemAccessDesc *grants, size_t count) {
  for (size_t i = 0; i < count; i++)
    physical->rights[grants[i].location.id] =
        grants[i].flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE ? RIGHTS_READ_WRITE
        : grants[i].flags == CU_MEM_ACCESS_FLAGS_PROT_READ    ? RIGHTS_READ
                                                              : RIGHTS_NONE;
  Rights most = RIGHTS_NONE;
  for (int device = 0; device < device_count(); device++)
    most = larger(most, physical->rights[device]);
  return most;
}

CUresult cuMemSetAccess(CUdeviceptr start, size_t bytes, const CUmemAccessDesc *grants,
                        size_t count) {
  DRIVER_ENTER();
  HOLD(&lock);
  Region *region;
  REQUIRE_POINTER(grants);
  TRY(find_reservation(start, bytes, &region));
  REQUIRE(bytes_mapped(start, bytes) == bytes, CUDA_ERROR_INVALID_VALUE,
          "part of the range is not mapped");
  for (size_t i = 0; i < count; i++) TRY(device_check_number(grants[i].location.id));
  /* Work that is in flight was submitted under the old rights. */
  tasks_let_device_catch_up();
  for (Physical *physical = mapped; physical; physical = physical->next)
    if (overlap(physical, start, bytes))
      set_rights(region, larger(start, physical->mapped_at), overlap(physical, start, bytes),
                 grant(physical, grants, count));
  return CUDA_SUCCESS;
}

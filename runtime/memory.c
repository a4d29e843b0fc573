#include "runtime/memory.h"
#include "emu/finding.h"
#include "emu/run.h"
#include "runtime/device.h"
#include <stdlib.h>

cudaError_t memory_allocate(void **pointer, size_t bytes, MemoryKind kind, unsigned flags) {
  REQUIRE_POINTER(pointer);
  *pointer = NULL;
  if (!bytes) return cudaSuccess;
  Region *region = arena_allocate(bytes, kind, api_call.site);
  REQUIRE(region, cudaErrorMemoryAllocation, "%zu bytes were asked for, and %llu are free", bytes,
          (unsigned long long)(arena_capacity() - arena_bytes_in_use()));
  region->flags = flags;
  *pointer = region->fast.base;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
  API_BEGIN();
  return memory_allocate(pointer, bytes, MEMORY_DEVICE, 0);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags) {
  API_BEGIN();
  REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, cudaErrorInvalidValue,
          "the flags must be cudaMemAttachGlobal or cudaMemAttachHost");
  return memory_allocate(pointer, bytes, MEMORY_MANAGED, flags);
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
  API_BEGIN();
  return memory_allocate(pointer, bytes, MEMORY_PINNED, cudaHostAllocDefault);
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  API_BEGIN();
  return memory_allocate(pointer, bytes, MEMORY_PINNED, flags);
}

static bool is_allocation(const Region *region) {
  return !region->variable && region->kind <= MEMORY_PINNED;
}

static cudaError_t free_allocation(void *pointer, bool pinned) {
  if (!pointer) return cudaSuccess;
  Region *region = arena_find(pointer);
  REQUIRE(region && region->fast.base == pointer && is_allocation(region), cudaErrorInvalidValue,
          "the pointer is not the start of a CUDA allocation");
  REQUIRE(!region->freed, cudaErrorInvalidValue, "the memory has been freed already");
  REQUIRE((region->kind == MEMORY_PINNED) == pinned, cudaErrorInvalidValue,
          "this memory is freed with %s", pinned ? "cudaFree" : "cudaFreeHost");
  TRY(device_synchronize());
  arena_free(region, api_call.site);
  return cudaSuccess;
}

cudaError_t cudaFree(void *pointer) {
  API_BEGIN();
  return free_allocation(pointer, false);
}

cudaError_t cudaFreeHost(void *pointer) {
  API_BEGIN();
  return free_allocation(pointer, true);
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  API_BEGIN();
  if (free_bytes) *free_bytes = arena_capacity() - arena_bytes_in_use();
  if (total_bytes) *total_bytes = arena_capacity();
  return cudaSuccess;
}

typedef struct {
  Region **regions;
  size_t count;
} Collection;

static void collect(Region *region, void *context) {
  Collection *collection = context;
  if (region->variable) return;
  collection->regions =
      emu_resize((void *)collection->regions, (collection->count + 1) * sizeof(Region *));
  collection->regions[collection->count++] = region;
}

void memory_free_all(void) {
  Collection live = {0};
  arena_each_live(collect, &live);
  for (size_t i = 0; i < live.count; i++) arena_free(live.regions[i], api_call.site);
  free((void *)live.regions);
}

static void report_leak(Region *region, void *unused) {
  (void)unused;
  if (!is_allocation(region)) return;
  Finding *finding =
      finding_open(KIND_LEAK, SEVERITY_WARNING,
                   place_on_host(region->allocated_at, NULL, "allocation"), NULL, NULL);
  if (!finding) return;
  Object object = object_of_region(region);
  finding->message = emu_format("%s was never freed", object_description(&object).text);
  finding->help = region->kind == MEMORY_PINNED ? "call cudaFreeHost when it is no longer needed"
                                                : "call cudaFree when it is no longer needed";
  finding_close(finding);
}

static void audit_leaks(void) {
  if (!emu_options.fast && device_health() == DEVICE_HEALTHY) arena_each_live(report_leak, NULL);
}

__attribute__((constructor(103))) static void start_audit(void) { emu_at_exit(audit_leaks); }

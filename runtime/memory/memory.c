#include "runtime/memory/memory.h"
#include "emu/execute/tasks/deferral.h"
#include "base/array.h"
#include "emu/check/faults/pointer_fault.h"
#include "emu/execute/tasks/run.h"
#include "emu/memory/heap.h"
#include "emu/report/report.h"
#include "emu/report/wording.h"
#include "runtime/core/capture.h"
#include "runtime/core/context.h"
#include "runtime/core/diagnosis.h"
#include "runtime/memory/pool.h"
#include "runtime/timeline/call_log.h"
#include <stdlib.h>

/* Each device has its own capacity. In addition, all devices and pinned memory together must fit in
 * the computer's memory. */
static _Atomic size_t bytes_in_use[MAX_DEVICES];

static size_t bytes_free(MemoryKind kind, unsigned context) {
  size_t shared = arena_capacity() - arena_bytes_in_use(), capacity = memory_capacity();
  size_t own = capacity - smaller(capacity, bytes_in_use[context % MAX_DEVICES]);
  return kind == MEMORY_DEVICE ? smaller(shared, own) : shared;
}

static Region *try_to_allocate(size_t bytes, MemoryKind kind, unsigned context, unsigned flags) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  HOLD(&lock);
  if (bytes > bytes_free(kind, context)) return NULL;
  Region *region = flags & REGION_RESERVED ? arena_reserve(bytes, api_call.site)
                                           : arena_allocate(bytes, kind, api_call.site);
  if (region && kind == MEMORY_DEVICE) bytes_in_use[context % MAX_DEVICES] += bytes;
  return region;
}

cudaError_t memory_allocate_in(unsigned context, void **pointer, size_t bytes, MemoryKind kind,
                               unsigned flags) {
  REQUIRE_POINTER(pointer);
  *pointer = NULL;
  NullAllocation null = {api_call.name, api_call.site, bytes, false};
  if (!bytes) {
    null_allocation_note(null);
    return cudaSuccess;
  }
  Region *region = try_to_allocate(bytes, kind, context, flags);
  if (!region) {
    pools_await_frees();
    region = try_to_allocate(bytes, kind, context, flags);
  }
  if (!region) null_allocation_note(null);
  REQUIRE(region, cudaErrorMemoryAllocation, "%zu bytes were asked for, and %zu are free", bytes,
          bytes_free(kind, context));
  if (!(flags & (REGION_POOLED | REGION_RESERVED))) call_log_allocation(kind, bytes);
  region->flags = flags;
  region->device = context;
  *pointer = region->fast.base;
  return cudaSuccess;
}

cudaError_t memory_allocate(void **pointer, size_t bytes, MemoryKind kind, unsigned flags) {
  return memory_allocate_in(context_current_number(), pointer, bytes, kind, flags);
}

void memory_free(Region *region, const CuemuSite *site) {
  if (region->kind == MEMORY_DEVICE) bytes_in_use[region_device(region)] -= region->size;
  if (region->kind == MEMORY_MANAGED) managed_forget(region);
  if (!(region->flags & (REGION_POOLED | REGION_RESERVED)))
    call_log_free(region->kind, region->size);
  /* Pooled memory goes in stream order, and so after its work. A worker may then get here with the
   * queues locked. */
  if (region->flags & REGION_POOLED || !deferral_postpones_free(region, site))
    arena_free(region, site);
}

void memory_note_failed_call(const void *pointer) {
  Region *region = arena_find_live(pointer);
  if (region && api_call.failure) region->failed_call = api_call.failure;
}

static cudaError_t allocate_now(void **pointer, size_t bytes, MemoryKind kind, unsigned flags) {
  TRY(capture_check_unsafe_call());
  return memory_allocate(pointer, bytes, kind, flags);
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
  API_BEGIN();
  return allocate_now(pointer, bytes, MEMORY_DEVICE, 0);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags) {
  API_BEGIN();
  REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, cudaErrorInvalidValue,
          "the flags must be cudaMemAttachGlobal or cudaMemAttachHost");
  return allocate_now(pointer, bytes, MEMORY_MANAGED, flags);
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
  API_BEGIN();
  return allocate_now(pointer, bytes, MEMORY_PINNED, cudaHostAllocDefault);
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  API_BEGIN();
  REQUIRE_FLAGS(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
  return allocate_now(pointer, bytes, MEMORY_PINNED, flags);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *pointer, cudaExtent extent) {
  API_BEGIN();
  REQUIRE_POINTER(pointer);
  size_t pitch = round_up(extent.width, PITCH_ALIGNMENT), bytes;
  if (pitch < extent.width || __builtin_mul_overflow(pitch, extent.height, &bytes) ||
      __builtin_mul_overflow(bytes, extent.depth, &bytes))
    bytes = SIZE_MAX;
  *pointer = (cudaPitchedPtr){NULL, bytes ? pitch : 0, extent.width, extent.height};
  return allocate_now(&pointer->ptr, bytes, MEMORY_DEVICE, 0);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  API_BEGIN();
  cudaPitchedPtr memory;
  REQUIRE_POINTER(pointer);
  REQUIRE_POINTER(pitch);
  *pointer = NULL;
  TRY(cudaMalloc3D(&memory, (cudaExtent){width, height, 1}));
  *pointer = memory.ptr;
  *pitch = memory.pitch;
  return cudaSuccess;
}

static bool is_allocation(const Region *region) {
  return !region->variable && region->kind <= MEMORY_PINNED;
}

static cudaError_t refuse_second_free(const Region *region) {
  Place here = place_on_host(api_call.site, NULL, "call");
  Diagnosis diagnosis = {.cause = CAUSE_FREED_TWICE,
                         emu_format("the call%s has freed the same pointer before",
                                    at_line(region->freed_at, &here).text),
                         emu_format("free it once, after its last use; an object whose destructor "
                                    "frees it must not be copied"),
                         .mistake = {.what = region->freed_at}};
  return api_fail_because(cudaErrorInvalidValue, diagnosis, "the memory has been freed already");
}

static cudaError_t free_allocation(void *pointer, bool pinned) {
  TRY(capture_check_unsafe_call());
  if (!pointer) return cudaSuccess;
  Region *region = arena_find(pointer);
  REQUIRE(region && region->fast.base == pointer && is_allocation(region), cudaErrorInvalidValue,
          "the pointer is not the start of a CUDA allocation");
  if (region->flags & REGION_POOLED || deferral_has_postponed(region)) deferral_catch_up();
  if (region->flags & REGION_POOLED && !pinned) return pooled_free_now(pointer);
  if (region->freed) return refuse_second_free(region);
  REQUIRE(!(region->flags & REGION_RESERVED), cudaErrorInvalidValue,
          "this memory is freed with cuMemAddressFree");
  REQUIRE((region->kind == MEMORY_PINNED) == pinned, cudaErrorInvalidValue,
          "this memory is freed with %s", pinned ? "cudaFree" : "cudaFreeHost");
  /* cudaFree waits for every device that can access the memory. For pinned and managed memory, that
   * is all of them. */
  for (int device = 0; device < device_count(); device++)
    if (region_is_host_visible(region) || device_reaches(device, region_device(region)))
      TRY(device_wait(device));
  memory_free(region, api_call.site);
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
  if (free_bytes) *free_bytes = bytes_free(MEMORY_DEVICE, context_current_number());
  if (total_bytes) *total_bytes = memory_capacity();
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
  API_ENTER();
  REQUIRE_POINTER(attributes);
  const Region *region = arena_find_live(pointer);
  *attributes =
      (cudaPointerAttributes){.device = cudaInvalidDeviceId, .hostPointer = (void *)pointer};
  if (!region || region->kind == MEMORY_HEAP) return cudaSuccess;
  attributes->memoryType = region_is_pinned(region) ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
  attributes->isManaged = region->kind == MEMORY_MANAGED;
  attributes->type = attributes->isManaged ? cudaMemoryTypeManaged : attributes->memoryType;
  attributes->device = region_device(region);
  attributes->devicePointer = (void *)pointer;
  if (!region_is_host_visible(region)) attributes->hostPointer = NULL;
  return cudaSuccess;
}

typedef struct {
  unsigned context;
  ARRAY_OF(Region *) regions;
} Collection;

static void collect(Region *region, void *context) {
  Collection *collection = context;
  if (region->variable || region->kind == MEMORY_HEAP || region->flags & REGION_POOLED ||
      region->device != collection->context)
    return;
  ARRAY_APPEND(&collection->regions, region);
}

void memory_free_context(unsigned number) {
  Collection live = {.context = number};
  arena_each_live(collect, &live);
  ARRAY_EACH(region, &live.regions) memory_free(*region, api_call.site);
  ARRAY_CLEAR(&live.regions);
}

void memory_report_leak(Region *region, const char *help) {
  /* Python's objects free their memory, and Python does not destroy them all before it exits. */
  if (region->allocated_at && region->allocated_at->flags & SITE_PYTHON) return;
  report_count_leak(region->size);
  Finding *finding =
      finding_open(KIND_LEAK, SEVERITY_WARNING,
                   place_on_host(region->allocated_at, NULL, "allocation"), NULL, NULL);
  if (!finding) return;
  Object object = object_of_region(region);
  finding->message = emu_format("%s was never freed", object_description(&object).text);
  finding->help = help;
  finding_close(finding);
}

static void report_leak(Region *region, void *unused) {
  (void)unused;
  if (!is_allocation(region) || region->flags & REGION_POOLED) return;
  memory_report_leak(
      region, region->flags & REGION_RESERVED ? "call cuMemAddressFree when it is no longer needed"
              : region->flags & REGION_ARRAY  ? "call cudaFreeArray when it is no longer needed"
              : region->kind == MEMORY_PINNED ? "call cudaFreeHost when it is no longer needed"
                                              : "call cudaFree when it is no longer needed");
}

static void report_heap_leak(Region *region) {
  memory_report_leak(region, "call free or delete in device code when it is no longer needed");
}

static void audit_leaks(void) {
  if (emu_options.fast || device_health() != DEVICE_HEALTHY) return;
  arena_each_live(report_leak, NULL);
  heap_each_live(report_heap_leak);
}

__attribute__((constructor(103))) static void start_audit(void) { emu_at_exit(audit_leaks); }

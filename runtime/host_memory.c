/* Memory that both sides can reach: registered, mapped and managed. Nothing ever has to move, so
 * hints are only checked. */
#include "runtime/capture.h"
#include "runtime/context.h"
#include "runtime/memory.h"

cudaError_t cudaHostRegister(void *start, size_t bytes, unsigned flags) {
  API_BEGIN();
  REQUIRE_POINTER(start);
  REQUIRE(bytes && bytes <= arena_capacity(), cudaErrorInvalidValue,
          "%zu bytes cannot be registered", bytes);
  REQUIRE_FLAGS(flags, cudaHostRegisterPortable | cudaHostRegisterMapped |
                           cudaHostRegisterIoMemory | cudaHostRegisterReadOnly);
  REQUIRE(!arena_contains(start), cudaErrorInvalidValue, "CUDA allocated this memory itself");
  Region *region = arena_register(start, bytes, api_call.site);
  REQUIRE(region, cudaErrorHostMemoryAlreadyRegistered, "part of the range is registered already");
  region->flags = flags & (cudaHostRegisterPortable | cudaHostRegisterMapped);
  region->device = context_current_number();
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *start) {
  API_BEGIN();
  REQUIRE_POINTER(start);
  Region *region = arena_find_live(start);
  REQUIRE(region, cudaErrorHostMemoryNotRegistered, "the memory is not registered");
  REQUIRE(region->kind == MEMORY_REGISTERED && region->fast.base == start, cudaErrorInvalidValue,
          "the pointer is not the start of a registered range");
  for (int device = 0; device < device_count(); device++) TRY(device_wait(device));
  arena_free(region, api_call.site);
  return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *on_host) {
  API_BEGIN();
  REQUIRE_POINTER(flags);
  const Region *region = arena_find_live(on_host);
  REQUIRE(region && region_is_pinned(region), cudaErrorInvalidValue, "the memory is not pinned");
  *flags = (region->flags & REGION_PROGRAM_FLAGS) | cudaHostAllocMapped;
  return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
  API_BEGIN();
  REQUIRE_POINTER(on_device);
  REQUIRE_FLAGS(flags, 0);
  const Region *region = arena_find_live(on_host);
  REQUIRE(region && region_is_host_visible(region), cudaErrorInvalidValue,
          "the memory is from neither cudaHostAlloc nor cudaHostRegister");
  *on_device = on_host;
  return cudaSuccess;
}

static cudaError_t check_managed(const void *start, size_t bytes) {
  const Region *region = arena_find_live(start);
  REQUIRE(region && region->kind == MEMORY_MANAGED, cudaErrorInvalidValue,
          "the memory is not managed");
  REQUIRE(region_holds(region, start, bytes), cudaErrorInvalidValue,
          "the range leaves its allocation");
  return cudaSuccess;
}

static cudaError_t check_location(cudaMemLocation location) {
  REQUIRE(location.type >= cudaMemLocationTypeDevice &&
              location.type <= cudaMemLocationTypeHostNumaCurrent,
          cudaErrorInvalidValue, "the location has no type");
  return location.type == cudaMemLocationTypeDevice ? device_check_number(location.id)
                                                    : cudaSuccess;
}

cudaError_t cudaMemAdvise(const void *start, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  API_BEGIN();
  REQUIRE(bytes, cudaErrorInvalidValue, "the size is 0");
  TRY(check_managed(start, bytes));
  REQUIRE(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy,
          cudaErrorInvalidValue, "%d is not a cudaMemoryAdvise", (int)advice);
  bool names_a_place =
      advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
  return names_a_place ? check_location(location) : cudaSuccess;
}

/* Work that does nothing still takes part in the order between the legacy stream and others. */
static cudaError_t submit_nothing(cudaStream_t handle) {
  Stream *stream;
  TRY(stream_find_for_work(handle, &stream));
  if (!stream->capture) stream_join_default(stream);
  return cudaSuccess;
}

cudaError_t cudaMemPrefetchAsync(const void *start, size_t bytes, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  API_BEGIN();
  REQUIRE_FLAGS(flags, 0);
  REQUIRE(bytes, cudaErrorInvalidValue, "the size is 0");
  TRY(check_managed(start, bytes));
  TRY(check_location(location));
  return submit_nothing(stream);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void *start, size_t bytes,
                                     unsigned flags) {
  API_BEGIN();
  Stream *stream;
  TRY(check_managed(start, bytes));
  TRY(stream_find(handle, &stream));
  REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
              flags == cudaMemAttachSingle,
          cudaErrorInvalidValue, "0x%x is not a way to attach", flags);
  REQUIRE(flags != cudaMemAttachSingle || !stream->is_legacy, cudaErrorInvalidValue,
          "memory cannot be attached to the legacy stream alone");
  return submit_nothing(handle);
}

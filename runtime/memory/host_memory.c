/* Ordinary memory that the program makes reachable from the device. */
#include "runtime/core/capture.h"
#include "runtime/core/context.h"
#include "runtime/memory/memory.h"

cudaError_t cudaHostRegister(void *start, size_t bytes, unsigned flags) {
  API_BEGIN();
  TRY(capture_check_unsafe_call());
  REQUIRE_POINTER(start);
  REQUIRE(bytes && bytes <= arena_capacity(), cudaErrorInvalidValue,
          "%zu bytes cannot be registered", bytes);
  REQUIRE_FLAGS(flags, cudaHostRegisterPortable | cudaHostRegisterMapped |
                           cudaHostRegisterIoMemory | cudaHostRegisterReadOnly);
  REQUIRE(!arena_contains(start), cudaErrorInvalidValue, "CUDA allocated this memory itself");
  Region *region = arena_register(start, bytes, api_call.site);
  REQUIRE(region, cudaErrorHostMemoryAlreadyRegistered, "part of the range is registered already");
  region->flags = flags & (cudaHostRegisterPortable | cudaHostRegisterMapped);
  region->is_read_only = flags & cudaHostRegisterReadOnly;
  region->device = context_current_number();
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *start) {
  API_BEGIN();
  TRY(capture_check_unsafe_call());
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
  REQUIRE(region && region_is_pinned(region), cudaErrorInvalidValue,
          "the memory is from neither cudaHostAlloc nor cudaHostRegister");
  *on_device = on_host;
  return cudaSuccess;
}

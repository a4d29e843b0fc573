/* Binding a reference makes an object, and copies its handle to the reference's device variable. A
 * program may change the reference's modes afterwards, so each launch looks at them again. */
#include "emu/memory/arena.h"
#include "runtime/launch/launch.h"
#include "runtime/texture/object.h"

#include "cuemu/texture_references.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct Binding {
  struct Binding *next;
  const textureReference *reference;
  textureReference as_bound;
  cudaResourceDesc resource;
} Binding;

static Binding *bindings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static cudaError_t publish(const textureReference *reference, const cudaResourceDesc *resource) {
  cudaTextureDesc sampling = {.filterMode = reference->filterMode,
                              .readMode = reference->__readMode,
                              .sRGB = reference->sRGB,
                              .normalizedCoords = reference->normalized,
                              .mipmapFilterMode = reference->mipmapFilterMode,
                              .mipmapLevelBias = reference->mipmapLevelBias,
                              .minMipmapLevelClamp = reference->minMipmapLevelClamp,
                              .maxMipmapLevelClamp = reference->maxMipmapLevelClamp};
  memcpy(sampling.addressMode, reference->addressMode, sizeof sampling.addressMode);
  cudaTextureObject_t handle = 0;
  TRY(texture_object_create(&handle, resource, &sampling));
  return cudaMemcpyToSymbolAsync(reference, &handle, sizeof handle, 0, cudaMemcpyHostToDevice,
                                 cudaStreamLegacy);
}

static void follow_changes(void) {
  pthread_mutex_lock(&lock);
  for (Binding *binding = bindings; binding; binding = binding->next) {
    const void *now = binding->reference, *before = &binding->as_bound;
    if (memcmp(now, before, sizeof binding->as_bound) == 0) continue;
    binding->as_bound = *binding->reference;
    (void)publish(binding->reference, &binding->resource);
  }
  pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_launches(void) { before_launch = follow_changes; }

/* `replacement` may be NULL. */
static void replace_binding(const textureReference *reference, Binding *replacement) {
  pthread_mutex_lock(&lock);
  Binding **link = &bindings;
  while (*link && (*link)->reference != reference) link = &(*link)->next;
  Binding *old = *link, *rest = old ? old->next : NULL;
  if (replacement) replacement->next = rest;
  *link = replacement ? replacement : rest;
  pthread_mutex_unlock(&lock);
  free(old);
}

static cudaError_t bind(const textureReference *reference, cudaResourceDesc resource) {
  REQUIRE_POINTER(reference);
  TRY(publish(reference, &resource));
  Binding *binding = emu_alloc(sizeof *binding);
  *binding = (Binding){NULL, reference, *reference, resource};
  replace_binding(reference, binding);
  return cudaSuccess;
}

/* A texture can start anywhere here, so there is never an offset to add. */
static cudaError_t give_offset(size_t *offset, const void *memory) {
  if (!offset) return texture_check_start(memory);
  *offset = 0;
  return cudaSuccess;
}

cudaError_t cudaBindTexture(size_t *offset, const textureReference *reference, const void *memory,
                            const cudaChannelFormatDesc *format, size_t bytes) {
  API_BEGIN();
  REQUIRE_POINTER(reference);
  TRY(give_offset(offset, memory));
  const Region *region = arena_find_live(memory);
  if (region && bytes == UINT32_MAX)
    bytes = region->fast.base + region->size - (const char *)memory;
  cudaResourceDesc resource = {
      .resType = cudaResourceTypeLinear,
      .res.linear = {(void *)memory, format ? *format : reference->channelDesc, bytes}};
  return bind(reference, resource);
}

cudaError_t cudaBindTexture2D(size_t *offset, const textureReference *reference, const void *memory,
                              const cudaChannelFormatDesc *format, size_t width, size_t height,
                              size_t pitch) {
  API_BEGIN();
  REQUIRE_POINTER(reference);
  TRY(give_offset(offset, memory));
  cudaResourceDesc resource = {.resType = cudaResourceTypePitch2D,
                               .res.pitch2D = {(void *)memory,
                                               format ? *format : reference->channelDesc, width,
                                               height, pitch}};
  return bind(reference, resource);
}

/* An array is read in its own format. */

cudaError_t cudaBindTextureToArray(const textureReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format) {
  API_BEGIN();
  (void)format;
  return bind(reference, (cudaResourceDesc){.resType = cudaResourceTypeArray,
                                            .res.array.array = (cudaArray_t)array});
}

cudaError_t cudaBindTextureToMipmappedArray(const textureReference *reference,
                                            cudaMipmappedArray_const_t mipmap,
                                            const cudaChannelFormatDesc *format) {
  API_BEGIN();
  (void)format;
  return bind(reference, (cudaResourceDesc){.resType = cudaResourceTypeMipmappedArray,
                                            .res.mipmap.mipmap = (cudaMipmappedArray_t)mipmap});
}

cudaError_t cudaUnbindTexture(const textureReference *reference) {
  API_BEGIN();
  REQUIRE_POINTER(reference);
  replace_binding(reference, NULL);
  return cudaSuccess;
}

cudaError_t cudaBindSurfaceToArray(const surfaceReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format) {
  API_BEGIN();
  (void)format;
  cudaSurfaceObject_t handle = 0;
  TRY(cudaCreateSurfaceObject(&handle, &(cudaResourceDesc){.resType = cudaResourceTypeArray,
                                                           .res.array.array = (cudaArray_t)array}));
  return cudaMemcpyToSymbolAsync(reference, &handle, sizeof handle, 0, cudaMemcpyHostToDevice,
                                 cudaStreamLegacy);
}

/* Texture and surface objects. A surface is stored as a texture whose sampling settings are
 * unused. */
#include "runtime/texture/object.h"
#include "emu/memory/arena.h"
#include "runtime/texture/array.h"
#include <stdlib.h>
#include <string.h>

enum { START_ALIGNMENT = 512, PITCH_ALIGNMENT = 32, LONGEST_LINEAR = 1 << 28 };

typedef struct {
  Texture texture;
  cudaResourceDesc resource;
  cudaTextureDesc sampling;
  Image levels[];
} TextureObject;

/* The memory and the format that a cudaResourceDesc describes. */
typedef struct {
  cudaChannelFormatDesc format;
  unsigned axes, level_count;
  bool is_cubemap;
  Image levels[MOST_LEVELS];
} Storage;

static cudaError_t storage_of_array(cudaArray_const_t array, bool whole, Storage *storage) {
  TRY(array_check(array));
  bool is_solid = array->extent.depth && !(array->flags & (cudaArrayLayered | cudaArrayCubemap));
  /* A GPU samples a 1D array as a 2D array of one row, at y = 0. */
  *storage = (Storage){.format = array->format,
                       .axes = 1 + (array->extent.height || !array->extent.depth) + is_solid,
                       .level_count = whole ? array->level_count : 1,
                       .is_cubemap = array->flags & cudaArrayCubemap};
  for (unsigned i = 0; i < storage->level_count; i++) storage->levels[i] = array[i].image;
  return cudaSuccess;
}

static cudaError_t storage_of_memory(const cudaResourceDesc *resource, Storage *storage) {
  bool is_pitched = resource->resType == cudaResourceTypePitch2D;
  const cudaChannelFormatDesc *format = &resource->res.linear.desc;
  TRY(format_check(format));
  size_t width = is_pitched ? resource->res.pitch2D.width
                            : resource->res.linear.sizeInBytes / format_bytes(format);
  size_t height = is_pitched ? resource->res.pitch2D.height : 1;
  size_t pitch = is_pitched ? resource->res.pitch2D.pitchInBytes : 0;
  REQUIRE(arena_find_live(resource->res.linear.devPtr), cudaErrorInvalidValue,
          "a texture's memory must be on the device");
  REQUIRE((width || !is_pitched) && height && larger(width, height) <= LONGEST_LINEAR,
          cudaErrorInvalidValue, "a texture cannot be %zu x %zu texels", width, height);
  REQUIRE(!is_pitched || (pitch % PITCH_ALIGNMENT == 0 && pitch >= width * format_bytes(format)),
          cudaErrorInvalidValue, "a pitch of %zu bytes is less than a row, or no multiple of %d",
          pitch, PITCH_ALIGNMENT);
  *storage = (Storage){.format = *format, .axes = 1 + is_pitched, .level_count = 1};
  storage->levels[0] =
      (Image){resource->res.linear.devPtr, pitch, {(int32_t)width, (int32_t)height, 1}};
  return cudaSuccess;
}

static cudaError_t storage_of(const cudaResourceDesc *resource, Storage *storage) {
  switch (resource->resType) {
  case cudaResourceTypeArray: return storage_of_array(resource->res.array.array, false, storage);
  case cudaResourceTypeMipmappedArray:
    return storage_of_array((cudaArray_const_t)resource->res.mipmap.mipmap, true, storage);
  case cudaResourceTypeLinear:
  case cudaResourceTypePitch2D: return storage_of_memory(resource, storage);
  default: return api_fail(cudaErrorInvalidValue, "%d is no resource type", resource->resType);
  }
}

static Reading reading_of(const cudaChannelFormatDesc *format, const cudaTextureDesc *sampling) {
  bool is_signed = format->f == cudaChannelFormatKindSigned;
  if (format->f == cudaChannelFormatKindFloat) return format->x == 16 ? READ_HALF : READ_FLOAT;
  if (sampling->readMode != cudaReadModeNormalizedFloat)
    return is_signed ? READ_SIGNED : READ_UNSIGNED;
  if (is_signed) return READ_SIGNED_FRACTION;
  return sampling->sRGB && format->x == 8 ? READ_SRGB : READ_UNSIGNED_FRACTION;
}

/* Wrap and mirror modes need normalised coordinates. Without them, only clamp and border modes
 * work. */
static AddressMode address_mode_of(const Texture *texture, cudaTextureAddressMode wanted) {
  bool possible = texture->is_normalised || wanted == cudaAddressModeBorder;
  return possible ? (AddressMode)wanted : ADDRESS_CLAMP;
}

static Texture texture_of(const Storage *storage, const cudaTextureDesc *sampling) {
  const cudaChannelFormatDesc *format = &storage->format;
  Texture texture = {.level_count = storage->level_count,
                     .axes = storage->axes,
                     .is_cubemap = storage->is_cubemap,
                     .channels = format_channels(format),
                     .channel_bytes = format->x / 8,
                     .reading = reading_of(format, sampling),
                     .is_anisotropic = sampling->maxAnisotropy > 1,
                     .is_normalised = sampling->normalizedCoords || storage->is_cubemap ||
                                      storage->level_count > 1,
                     .is_linear = sampling->filterMode == cudaFilterModeLinear,
                     .blends_levels = storage->level_count > 1 &&
                                      sampling->mipmapFilterMode == cudaFilterModeLinear,
                     .level_bias = sampling->mipmapLevelBias,
                     .least_level = sampling->minMipmapLevelClamp,
                     .most_level = sampling->maxMipmapLevelClamp};
  texture_set_border(&texture, sampling->borderColor);
  bool is_seamless = storage->is_cubemap && sampling->seamlessCubemap;
  for (unsigned axis = 0; axis < 3; axis++)
    texture.modes[axis] =
        is_seamless ? ADDRESS_CLAMP : address_mode_of(&texture, sampling->addressMode[axis]);
  return texture;
}

static cudaError_t check_sampling(const Texture *texture, const cudaTextureDesc *sampling) {
  REQUIRE(sampling->readMode != cudaReadModeNormalizedFloat ||
              (texture->reading > READ_HALF && texture->channel_bytes < 4),
          cudaErrorInvalidNormSetting,
          "cudaReadModeNormalizedFloat is for integers of 8 or 16 bits");
  REQUIRE(texture->reading >= READ_FLOAT || !(sampling->filterMode || texture->blends_levels),
          cudaErrorInvalidFilterSetting,
          "only floats can be filtered; read integers with cudaReadModeNormalizedFloat");
  for (unsigned axis = 0; axis < 3; axis++)
    REQUIRE((unsigned)sampling->addressMode[axis] <= cudaAddressModeBorder, cudaErrorInvalidValue,
            "%d is no address mode", sampling->addressMode[axis]);
  REQUIRE(!sampling->seamlessCubemap || !texture->is_cubemap || !texture->is_linear,
          cudaErrorNotSupported, "filtering across a cubemap's edges is not supported");
  return cudaSuccess;
}

cudaError_t texture_object_create(cudaTextureObject_t *handle, const cudaResourceDesc *resource,
                                  const cudaTextureDesc *sampling) {
  Storage storage = {0};
  TRY(storage_of(resource, &storage));
  /* Linear memory is read only by index, so filtering and address modes do not apply to it. */
  cudaTextureDesc used =
      resource->resType == cudaResourceTypeLinear
          ? (cudaTextureDesc){.readMode = sampling->readMode, .sRGB = sampling->sRGB}
          : *sampling;
  Texture texture = texture_of(&storage, &used);
  TRY(check_sampling(&texture, sampling));
  TextureObject *object = emu_alloc(sizeof *object + storage.level_count * sizeof(Image));
  texture.levels = memcpy(object->levels, storage.levels, storage.level_count * sizeof(Image));
  object->texture = texture;
  object->resource = *resource;
  object->sampling = *sampling;
  *handle = texture_add(&object->texture);
  return cudaSuccess;
}

cudaError_t texture_check_start(const void *start) {
  REQUIRE((uintptr_t)start % START_ALIGNMENT == 0, cudaErrorInvalidValue,
          "a texture's memory must be aligned to %d bytes", START_ALIGNMENT);
  return cudaSuccess;
}

static TextureObject *live_object(uint64_t handle) {
  TextureObject *object = (TextureObject *)texture_find(handle);
  return object && !object->texture.destroyed ? object : NULL;
}

#define FIND(object, handle)                                                                       \
  TextureObject *(object) = live_object(handle);                                                   \
  REQUIRE(object, cudaErrorInvalidValue, "there is no such object, or it has been destroyed")

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *sampling,
                                    const cudaResourceViewDesc *view) {
  API_BEGIN();
  REQUIRE_POINTER(texture);
  REQUIRE_POINTER(resource);
  REQUIRE_POINTER(sampling);
  REQUIRE(!view, cudaErrorNotSupported, "resource views are not supported");
  if (resource->resType >= cudaResourceTypeLinear)
    TRY(texture_check_start(resource->res.linear.devPtr));
  return texture_object_create(texture, resource, sampling);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  API_BEGIN();
  TextureObject *object = live_object(texture);
  if (object) texture_destroy(&object->texture, api_call.site); /* a GPU accepts any handle here */
  return cudaSuccess;
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource,
                                             cudaTextureObject_t texture) {
  API_BEGIN();
  REQUIRE_POINTER(resource);
  FIND(object, texture);
  *resource = object->resource;
  return cudaSuccess;
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *sampling,
                                            cudaTextureObject_t texture) {
  API_BEGIN();
  REQUIRE_POINTER(sampling);
  FIND(object, texture);
  *sampling = object->sampling;
  return cudaSuccess;
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                    const cudaResourceDesc *resource) {
  API_BEGIN();
  REQUIRE_POINTER(surface);
  REQUIRE_POINTER(resource);
  REQUIRE(resource->resType == cudaResourceTypeArray, cudaErrorInvalidValue,
          "only a CUDA array can be a surface");
  return texture_object_create(surface, resource, &(cudaTextureDesc){0});
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  API_BEGIN();
  return cudaDestroyTextureObject(surface);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *resource,
                                             cudaSurfaceObject_t surface) {
  API_BEGIN();
  return cudaGetTextureObjectResourceDesc(resource, surface);
}

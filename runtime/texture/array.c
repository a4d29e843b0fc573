#include "runtime/texture/array.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/transfer.h"
#include <stdlib.h>

enum { LONGEST_SIDE = 1 << (MOST_LEVELS - 1), CUBE_FACES = 6 };

static struct cudaArray *arrays;
static SpinLock lock;

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return (cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t format_check(const cudaChannelFormatDesc *format) {
  REQUIRE_POINTER(format);
  int bits = format->x;
  bool alike = (!format->y || format->y == bits) && (!format->z || format->z == format->y) &&
               format->w == format->z;
  bool known = (unsigned)format->f <= cudaChannelFormatKindFloat &&
               (bits == 16 || bits == 32 || (bits == 8 && format->f != cudaChannelFormatKindFloat));
  REQUIRE(alike && known, cudaErrorInvalidChannelDescriptor,
          "a texel has 1, 2 or 4 equal channels: integers of 8, 16 or 32 bits, half or float");
  return cudaSuccess;
}

/* The list link that points to the array of which `array` is a level, or the end of the list. Needs
 * the lock. */
static struct cudaArray **link_to(cudaArray_const_t array) {
  struct cudaArray **link = &arrays;
  while (*link && (uintptr_t)array - (uintptr_t)*link >= (*link)->level_count * sizeof *array)
    link = &(*link)->next;
  return link;
}

cudaError_t array_check(cudaArray_const_t array) {
  spin_lock(&lock);
  bool known = *link_to(array);
  spin_unlock(&lock);
  REQUIRE(known && arena_find_live(array->image.base), cudaErrorInvalidResourceHandle,
          "this is no CUDA array, or it has been freed");
  return cudaSuccess;
}

static cudaExtent largest_extent(cudaExtent extent, unsigned flags) {
  if (flags & cudaArrayTextureGather) return (cudaExtent){32768, 32768, 0};
  if (flags & cudaArrayCubemap) return (cudaExtent){32768, 32768, 2046};
  if (flags & cudaArrayLayered) return (cudaExtent){32768, 32768, 2048};
  return extent.depth ? (cudaExtent){16384, 16384, 16384} : (cudaExtent){LONGEST_SIDE, 65536, 0};
}

static cudaError_t check_shape(cudaExtent extent, unsigned flags) {
  bool layered = flags & cudaArrayLayered;
  REQUIRE(flags < 2 * cudaArrayTextureGather, cudaErrorNotSupported,
          "sparse arrays, and those for graphics, are not supported");
  REQUIRE(extent.width && (layered ? extent.depth : extent.height || !extent.depth),
          cudaErrorInvalidValue, "an extent of %zu x %zu x %zu is not one of an array of this kind",
          extent.width, extent.height, extent.depth);
  cudaExtent most = largest_extent(extent, flags);
  REQUIRE(extent.width <= most.width && extent.height <= most.height && extent.depth <= most.depth,
          cudaErrorInvalidValue, "an array of this kind is at most %zu x %zu x %zu", most.width,
          most.height, most.depth);
  bool whole_cubes = layered ? extent.depth % CUBE_FACES == 0 : extent.depth == CUBE_FACES;
  REQUIRE(!(flags & cudaArrayCubemap) || (extent.width == extent.height && whole_cubes),
          cudaErrorInvalidValue, "a cubemap has square faces, and a depth of 6 for each layer");
  return cudaSuccess;
}

static bool has_depth(unsigned flags) { return !(flags & (cudaArrayLayered | cudaArrayCubemap)); }
static size_t halved(size_t size) { return size > 1 ? size / 2 : size; }

static cudaError_t allocate_level(struct cudaArray *level) {
  cudaExtent extent = level->extent;
  Image *image = &level->image;
  *image = (Image){.pitch = extent.width * format_bytes(&level->format),
                   .size = {(int32_t)extent.width, (int32_t)larger(extent.height, 1),
                            (int32_t)larger(extent.depth, 1)}};
  return memory_allocate((void **)&image->base, image->pitch * image->size[1] * image->size[2],
                         MEMORY_DEVICE, REGION_ARRAY);
}

static cudaError_t release(struct cudaArray *array) {
  cudaError_t status = cudaSuccess;
  for (unsigned i = 0; i < array->level_count && !status; i++)
    status = cudaFree(array[i].image.base);
  free(array);
  return status;
}

/* `levels` is 0 for an ordinary array. */
static cudaError_t create(cudaArray_t *array, const cudaChannelFormatDesc *format,
                          cudaExtent extent, unsigned levels, unsigned flags) {
  REQUIRE_POINTER(array);
  TRY(format_check(format));
  TRY(check_shape(extent, flags));
  size_t longest = larger(larger(extent.width, extent.height), has_depth(flags) * extent.depth);
  unsigned count = smaller(larger(levels, 1), 64 - __builtin_clzll(longest));
  struct cudaArray *made = emu_alloc(count * sizeof *made);
  for (unsigned i = 0; i < count; i++) {
    made[i] = (struct cudaArray){
        .format = *format, .extent = extent, .flags = flags, .is_mipmapped = levels != 0};
    cudaError_t status = allocate_level(&made[i]);
    if (status) {
      (void)release(made);
      return status;
    }
    made->level_count++;
    extent = (cudaExtent){halved(extent.width), halved(extent.height),
                          has_depth(flags) ? halved(extent.depth) : extent.depth};
  }
  spin_lock(&lock);
  made->next = arrays;
  arrays = *array = made;
  spin_unlock(&lock);
  return cudaSuccess;
}

static cudaError_t destroy(cudaArray_t array, bool is_mipmapped) {
  if (!array) return cudaSuccess;
  TRY(array_check(array));
  REQUIRE(
      array->is_mipmapped == is_mipmapped && array->level_count, cudaErrorInvalidValue,
      "a mipmapped array is freed whole with cudaFreeMipmappedArray, others with cudaFreeArray");
  spin_lock(&lock);
  *link_to(array) = array->next;
  spin_unlock(&lock);
  return release(array);
}

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                            size_t height, unsigned flags) {
  API_BEGIN();
  return create(array, format, (cudaExtent){width, height, 0}, 0, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format,
                              cudaExtent extent, unsigned flags) {
  API_BEGIN();
  return create(array, format, extent, 0, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap,
                                     const cudaChannelFormatDesc *format, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
  API_BEGIN();
  REQUIRE_POINTER(mipmap);
  cudaArray_t first = NULL;
  TRY(create(&first, format, extent, larger(levels, 1), flags));
  *mipmap = (cudaMipmappedArray_t)first;
  return cudaSuccess;
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level) {
  API_BEGIN();
  REQUIRE_POINTER(array);
  cudaArray_t first = (cudaArray_t)mipmap;
  TRY(array_check(first));
  REQUIRE(level < first->level_count, cudaErrorInvalidValue, "there are only %u levels",
          first->level_count);
  *array = first + level;
  return cudaSuccess;
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  API_BEGIN();
  return destroy(array, false);
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  API_BEGIN();
  return destroy((cudaArray_t)mipmap, true);
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *format, cudaExtent *extent, unsigned *flags,
                             cudaArray_t array) {
  API_BEGIN();
  TRY(array_check(array));
  if (format) *format = array->format;
  if (extent) *extent = array->extent;
  if (flags) *flags = array->flags;
  return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array) {
  API_BEGIN();
  REQUIRE_POINTER(format);
  return cudaArrayGetInfo(format, NULL, NULL, (cudaArray_t)array);
}

cudaError_t array_view(cudaArray_const_t array, ArrayView *view) {
  TRY(array_check(array));
  const Image *image = &array->image;
  *view = (ArrayView){{image->base, image->pitch, image->pitch, image->size[1]},
                      image->size[2],
                      format_bytes(&array->format)};
  return cudaSuccess;
}

/* api_array.h: the runtime API for CUDA arrays. */
#ifndef CUEMU_API_ARRAY_H
#define CUEMU_API_ARRAY_H
#include "api_copy.h"

#define cudaArrayDefault 0x00
#define cudaArrayLayered 0x01
#define cudaArraySurfaceLoadStore 0x02
#define cudaArrayCubemap 0x04
#define cudaArrayTextureGather 0x08

typedef struct cudaMipmappedArray *cudaMipmappedArray_t;
typedef const struct cudaMipmappedArray *cudaMipmappedArray_const_t;

typedef enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat,
  cudaChannelFormatKindNone
} cudaChannelFormatKind;

typedef struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
} cudaChannelFormatDesc;

CUEMU_BEGIN_C
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind);
cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                            size_t height CUEMU_DEFAULT(0), unsigned flags CUEMU_DEFAULT(0));
cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format,
                              cudaExtent extent, unsigned flags CUEMU_DEFAULT(0));
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap,
                                     const cudaChannelFormatDesc *format, cudaExtent extent,
                                     unsigned levels, unsigned flags CUEMU_DEFAULT(0));
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level);
cudaError_t cudaFreeArray(cudaArray_t array);
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap);
cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *format, cudaExtent *extent, unsigned *flags,
                             cudaArray_t array);
cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array);

/* Here x and widths are in bytes. */
cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream CUEMU_DEFAULT(0));
cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream CUEMU_DEFAULT(0));
cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height,
                                     cudaMemcpyKind kind CUEMU_DEFAULT(cudaMemcpyDeviceToDevice));
cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                              cudaMemcpyKind kind);
cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t stream CUEMU_DEFAULT(0));
cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind);
cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind,
                                     cudaStream_t stream CUEMU_DEFAULT(0));
cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes,
                                   cudaMemcpyKind kind CUEMU_DEFAULT(cudaMemcpyDeviceToDevice));
CUEMU_END_C

#ifdef __cplusplus
namespace __cuemu {
template <class T> auto channel_of(T *texel) -> decltype(texel->x);
template <class T> T channel_of(...);

static CUEMU_INLINE cudaChannelFormatDesc format_of(int channels, int bits,
                                                    cudaChannelFormatKind kind) {
  return {bits, bits * (channels > 1), bits * (channels > 2), bits * (channels > 3), kind};
}

/* The overload with `int` is preferred, and exists only for numbers. */
template <class T, class = char[!__is_class(T) && sizeof(T) <= 4 ? 1 : -1]>
static CUEMU_INLINE cudaChannelFormatDesc describe(int channels) {
  return format_of(channels, 8 * sizeof(T),
                   (T)0.5 > 0     ? cudaChannelFormatKindFloat
                   : (T)-1 < (T)1 ? cudaChannelFormatKindSigned
                                  : cudaChannelFormatKindUnsigned);
}
template <class T> static CUEMU_INLINE cudaChannelFormatDesc describe(long) {
  return format_of(0, 0, cudaChannelFormatKindNone);
}
} // namespace __cuemu

template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  typedef decltype(__cuemu::channel_of<T>(nullptr)) Channel;
  return __cuemu::describe<Channel>((int)(sizeof(T) / sizeof(Channel)));
}

#define CUEMU_HALVES(suffix, channels)                                                             \
  static CUEMU_INLINE cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix() {                  \
    return __cuemu::format_of(channels, 16, cudaChannelFormatKindFloat);                           \
  }
CUEMU_HALVES(, 1)
CUEMU_HALVES(1, 1)
CUEMU_HALVES(2, 2)
CUEMU_HALVES(4, 4)
#undef CUEMU_HALVES
#endif

#endif

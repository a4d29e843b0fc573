/* texture_references.h: texture<> and surface<>, which CUDA 12 removed. Programs use those names
 * for their own things too, so cuemu-nvcc includes this only where it is needed.
 *
 * On the device a reference is a variable that holds an object's handle. */
#ifndef CUEMU_TEXTURE_REFERENCES_H
#define CUEMU_TEXTURE_REFERENCES_H
#include "api_texture.h"

#define cudaSurfaceType1D cudaTextureType1D
#define cudaSurfaceType2D cudaTextureType2D
#define cudaSurfaceType3D cudaTextureType3D
#define cudaSurfaceTypeCubemap cudaTextureTypeCubemap
#define cudaSurfaceType1DLayered cudaTextureType1DLayered
#define cudaSurfaceType2DLayered cudaTextureType2DLayered
#define cudaSurfaceTypeCubemapLayered cudaTextureTypeCubemapLayered

typedef struct textureReference {
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
  int sRGB;
  unsigned maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  cudaTextureReadMode __readMode;
} textureReference;

typedef struct surfaceReference {
  cudaChannelFormatDesc channelDesc;
} surfaceReference;

/* A null `format` stands for the reference's own, or the array's. */
CUEMU_BEGIN_C
cudaError_t cudaBindTexture(size_t *offset, const textureReference *reference, const void *memory,
                            const cudaChannelFormatDesc *format, size_t bytes CUEMU_DEFAULT(~0U));
cudaError_t cudaBindTexture2D(size_t *offset, const textureReference *reference, const void *memory,
                              const cudaChannelFormatDesc *format, size_t width, size_t height,
                              size_t pitch);
cudaError_t cudaBindTextureToArray(const textureReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format);
cudaError_t cudaBindTextureToMipmappedArray(const textureReference *reference,
                                            cudaMipmappedArray_const_t mipmap,
                                            const cudaChannelFormatDesc *format);
cudaError_t cudaUnbindTexture(const textureReference *reference);
cudaError_t cudaBindSurfaceToArray(const surfaceReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format);
CUEMU_END_C

#ifdef __CUDA__
#include "device/texture.h"
#pragma GCC system_header

template <class T, int shape = cudaTextureType1D,
          cudaTextureReadMode mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type))
CUEMU_REMOVED("use a cudaTextureObject_t") texture : textureReference {
#ifndef __CUDA_ARCH__
  texture(int normalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
          cudaTextureAddressMode address = cudaAddressModeClamp,
          cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
      : textureReference{normalized, filter, {address, address, address}, format} {
    __readMode = mode;
  }
#endif
};

template <class T, int shape = cudaSurfaceType1D>
struct __attribute__((device_builtin_surface_type))
CUEMU_REMOVED("use a cudaSurfaceObject_t") surface : surfaceReference {};

/* ---- Binding ---- */

CUEMU_OVERLOAD cudaBindTexture(size_t *offset, const textureReference &reference,
                               const void *memory, size_t bytes = ~0U) {
  return cudaBindTexture(offset, &reference, memory, nullptr, bytes);
}
CUEMU_OVERLOAD cudaBindTexture(size_t *offset, const textureReference &reference,
                               const void *memory, const cudaChannelFormatDesc &format,
                               size_t bytes = ~0U) {
  return cudaBindTexture(offset, &reference, memory, &format, bytes);
}
CUEMU_OVERLOAD cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                 const void *memory, size_t width, size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, &reference, memory, nullptr, width, height, pitch);
}
CUEMU_OVERLOAD cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                 const void *memory, const cudaChannelFormatDesc &format,
                                 size_t width, size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}
CUEMU_OVERLOAD cudaUnbindTexture(const textureReference &reference) {
  return cudaUnbindTexture(&reference);
}

#define CUEMU_BIND(name, Reference, Array)                                                         \
  CUEMU_OVERLOAD name(const Reference &reference, Array array) {                                   \
    return name(&reference, array, nullptr);                                                       \
  }                                                                                                \
  CUEMU_OVERLOAD name(const Reference &reference, Array array,                                     \
                      const cudaChannelFormatDesc &format) {                                       \
    return name(&reference, array, &format);                                                       \
  }
CUEMU_BIND(cudaBindTextureToArray, textureReference, cudaArray_const_t)
CUEMU_BIND(cudaBindTextureToMipmappedArray, textureReference, cudaMipmappedArray_const_t)
CUEMU_BIND(cudaBindSurfaceToArray, surfaceReference, cudaArray_const_t)
#undef CUEMU_BIND

/* ---- Fetching ---- */

namespace __cuemu {
template <class T, cudaTextureReadMode, unsigned channels = Texel<T>::channels>
struct Fetched : Same<T> {};
template <class T> struct Fetched<T, cudaReadModeNormalizedFloat, 1> : Same<float> {};
template <class T> struct Fetched<T, cudaReadModeNormalizedFloat, 2> : Same<float2> {};
template <class T> struct Fetched<T, cudaReadModeNormalizedFloat, 4> : Same<float4> {};

__device__ char4 four_of(char), four_of(signed char);
__device__ uchar4 four_of(unsigned char);
__device__ short4 four_of(short);
__device__ ushort4 four_of(unsigned short);
__device__ int4 four_of(int);
__device__ uint4 four_of(unsigned);
__device__ float4 four_of(float);

template <class Reference> CUEMU_DEVICE unsigned long long handle_of(const Reference &reference) {
  return *(const unsigned long long *)&reference;
}
} // namespace __cuemu

#define CUEMU_FETCH(name)                                                                          \
  template <class T, int shape, cudaTextureReadMode mode, class... Coordinates>                    \
  CUEMU_DEVICE typename __cuemu::Fetched<T, mode>::Type name(                                      \
      const texture<T, shape, mode> &reference, Coordinates... at) {                               \
    return name<typename __cuemu::Fetched<T, mode>::Type>(__cuemu::handle_of(reference), at...);   \
  }
#define CUEMU_FETCHES(name) CUEMU_FETCH(name) CUEMU_FETCH(name##Lod) CUEMU_FETCH(name##Grad)
#define CUEMU_SURFACE(name)                                                                        \
  template <class T, int shape, class... Coordinates>                                              \
  CUEMU_DEVICE T name##read(const surface<void, shape> &reference, Coordinates... at) {            \
    return name##read<T>(__cuemu::handle_of(reference), at...);                                    \
  }                                                                                                \
  template <class T, int shape, class... Coordinates>                                              \
  CUEMU_DEVICE void name##read(T *result, const surface<void, shape> &reference,                   \
                               Coordinates... at) {                                                \
    name##read(result, __cuemu::handle_of(reference), at...);                                      \
  }                                                                                                \
  template <class T, int shape, class... Coordinates>                                              \
  CUEMU_DEVICE void name##write(T value, const surface<void, shape> &reference,                    \
                                Coordinates... at) {                                               \
    name##write(value, __cuemu::handle_of(reference), at...);                                      \
  }
#define CUEMU_SHAPE(shape) CUEMU_FETCHES(tex##shape) CUEMU_SURFACE(surf##shape)
CUEMU_FETCH(tex1Dfetch)
CUEMU_SHAPE(1D)
CUEMU_SHAPE(2D)
CUEMU_SHAPE(3D)
CUEMU_SHAPE(1DLayered)
CUEMU_SHAPE(2DLayered)
CUEMU_SHAPE(Cubemap)
CUEMU_SHAPE(CubemapLayered)

template <class T, int shape, cudaTextureReadMode mode>
CUEMU_DEVICE auto tex2Dgather(const texture<T, shape, mode> &reference, float x, float y,
                              int channel = 0)
    -> decltype(__cuemu::four_of(
        typename __cuemu::Texel<typename __cuemu::Fetched<T, mode>::Type>::Channel())) {
  return tex2Dgather<decltype(tex2Dgather(reference, x, y))>(__cuemu::handle_of(reference), x, y,
                                                             channel);
}
#undef CUEMU_SHAPE
#undef CUEMU_SURFACE
#undef CUEMU_FETCHES
#undef CUEMU_FETCH
#endif

#endif

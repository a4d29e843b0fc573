/* texture.h: fetches from textures, and accesses to surfaces. */
#ifndef CUEMU_DEVICE_TEXTURE_H
#define CUEMU_DEVICE_TEXTURE_H
#include "../api_texture.h"
#include "../texture_unit.h"
#include "bits.h"

namespace __cuemu {
/* A result of type T, put together from 32 bits for each channel. */
template <class T> struct Texel {
  using Channel = decltype(channel_of<T>(nullptr));
  static constexpr unsigned channels = sizeof(T) / sizeof(Channel);
  static_assert(sizeof(Channel) <= 4 && channels != 3,
                "a texture gives 1, 2 or 4 channels of at most 32 bits");
  Channel values[channels];
};

/* Always 0, but the checks see the read, and whether it is of a value that was never written. */
CUEMU_DEVICE unsigned touch(const CuemuFetched &from, const char *texel, unsigned at) {
  unsigned bits = from.channel_bytes == 4   ? ((const unsigned *)texel)[at]
                  : from.channel_bytes == 2 ? ((const unsigned short *)texel)[at]
                                            : ((const unsigned char *)texel)[at];
  return bits < from.zero;
}

template <class T, unsigned fetch = CUEMU_FETCH_SAMPLE>
CUEMU_DEVICE T sample(cudaTextureObject_t texture, float x, float y, float z, int index,
                      float level) {
  using Channel = typename Texel<T>::Channel;
  constexpr unsigned channels = Texel<T>::channels;
  const CuemuPlainTexture *plain = __cuemu_plain_texture(texture, channels, sizeof(Channel));
  const void *texel = fetch == CUEMU_FETCH_INDEX ? __cuemu_indexed_texel(plain, sizeof(T), index)
                                                 : __cuemu_nearest_texel(plain, sizeof(T), x, y);
  if (texel) return *(const T *)texel;
  CuemuFetched from;
  __cuemu_texture_fetch(&from, texture, fetch, x, y, z, index, level);
  Texel<T> result;
  for (unsigned at = 0; at < channels; at++) {
    unsigned bits = from.results[at];
    for (unsigned i = 0; i < from.count && at < from.channels; i++)
      bits += touch(from, from.texels[i], at);
    result.values[at] = from_bits<Channel>(bits);
  }
  return __builtin_bit_cast(T, result);
}

template <class T>
CUEMU_DEVICE T *on_surface(cudaSurfaceObject_t surface, int x, int y, int slice,
                           cudaSurfaceBoundaryMode mode, bool writes = false) {
  void *at =
      __cuemu_surface_address(surface, sizeof(T), x, y, slice, mode == cudaBoundaryModeClamp);
  if (!at && mode != cudaBoundaryModeZero &&
      !__cuemu_texture_report_miss(surface, x, y, slice, writes))
    __cuemu_assert_fail("the surface exists, and the coordinates (x in bytes) lie within it");
  return (T *)at;
}

CUEMU_DEVICE float level_of(cudaTextureObject_t texture, float a, float b) {
  return __cuemu_mipmap_level(texture, a, 0, 0, b, 0, 0);
}
CUEMU_DEVICE float level_of(cudaTextureObject_t texture, float2 a, float2 b) {
  return __cuemu_mipmap_level(texture, a.x, a.y, 0, b.x, b.y, 0);
}
CUEMU_DEVICE float level_of(cudaTextureObject_t texture, float4 a, float4 b) {
  return __cuemu_mipmap_level(texture, a.x, a.y, a.z, b.x, b.y, b.z);
}
} // namespace __cuemu

#define CUEMU_LIST(...) __VA_ARGS__

/* Each has a form that returns the result, and one that stores it. */
#define CUEMU_FETCH(name, parameters, ...)                                                         \
  template <class T> CUEMU_DEVICE T name(cudaTextureObject_t texture, CUEMU_LIST parameters) {     \
    return __VA_ARGS__;                                                                            \
  }                                                                                                \
  template <class T>                                                                               \
  CUEMU_DEVICE void name(T *result, cudaTextureObject_t texture, CUEMU_LIST parameters) {          \
    *result = __VA_ARGS__;                                                                         \
  }
#define CUEMU_FETCHES(name, Step, parameters, ...)                                                 \
  CUEMU_FETCH(name, parameters, __cuemu::sample<T>(texture, __VA_ARGS__, 0))                       \
  CUEMU_FETCH(name##Lod, (CUEMU_LIST parameters, float level),                                     \
              __cuemu::sample<T>(texture, __VA_ARGS__, level))                                     \
  CUEMU_FETCH(name##Grad, (CUEMU_LIST parameters, Step across, Step down),                         \
              __cuemu::sample<T>(texture, __VA_ARGS__, __cuemu::level_of(texture, across, down)))
CUEMU_FETCH(tex1Dfetch, (int x), __cuemu::sample<T, CUEMU_FETCH_INDEX>(texture, 0, 0, 0, x, 0))
CUEMU_FETCHES(tex1D, float, (float x), x, 0, 0, 0)
CUEMU_FETCHES(tex2D, float2, (float x, float y), x, y, 0, 0)
CUEMU_FETCHES(tex3D, float4, (float x, float y, float z), x, y, z, 0)
CUEMU_FETCHES(tex1DLayered, float, (float x, int layer), x, 0, 0, layer)
CUEMU_FETCHES(tex2DLayered, float2, (float x, float y, int layer), x, y, 0, layer)
CUEMU_FETCHES(texCubemap, float4, (float x, float y, float z), x, y, z, 0)
CUEMU_FETCHES(texCubemapLayered, float4, (float x, float y, float z, int layer), x, y, z, layer)
#undef CUEMU_FETCHES
#undef CUEMU_FETCH

template <class T>
CUEMU_DEVICE T tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0) {
  CuemuFetched from;
  __cuemu_texture_fetch(&from, texture, CUEMU_FETCH_GATHER + (channel & 3), x, y, 0, 0, 0);
  __cuemu::Texel<T> result;
  for (unsigned i = 0; i < result.channels; i++) {
    unsigned zero = i < from.count && from.texels[i] ? __cuemu::touch(from, from.texels[i], 0) : 0;
    result.values[i] =
        __cuemu::from_bits<typename __cuemu::Texel<T>::Channel>(from.results[i] + zero);
  }
  return __builtin_bit_cast(T, result);
}
template <class T>
CUEMU_DEVICE void tex2Dgather(T *result, cudaTextureObject_t texture, float x, float y,
                              int channel = 0) {
  *result = tex2Dgather<T>(texture, x, y, channel);
}

#define CUEMU_AT(parameters)                                                                       \
  cudaSurfaceObject_t surface, CUEMU_LIST parameters,                                              \
      cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define CUEMU_SURFACE(name, parameters, ...)                                                       \
  template <class T> CUEMU_DEVICE T name##read(CUEMU_AT(parameters)) {                             \
    T *at = __cuemu::on_surface<T>(surface, __VA_ARGS__, mode);                                    \
    return at ? *at : T();                                                                         \
  }                                                                                                \
  template <class T> CUEMU_DEVICE void name##read(T *result, CUEMU_AT(parameters)) {               \
    T *at = __cuemu::on_surface<T>(surface, __VA_ARGS__, mode);                                    \
    *result = at ? *at : T();                                                                      \
  }                                                                                                \
  template <class T> CUEMU_DEVICE void name##write(T value, CUEMU_AT(parameters)) {                \
    if (T *at = __cuemu::on_surface<T>(surface, __VA_ARGS__, mode, true)) *at = value;             \
  }
CUEMU_SURFACE(surf1D, (int x), x, 0, 0)
CUEMU_SURFACE(surf2D, (int x, int y), x, y, 0)
CUEMU_SURFACE(surf3D, (int x, int y, int z), x, y, z)
CUEMU_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
CUEMU_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)
CUEMU_SURFACE(surfCubemap, (int x, int y, int face), x, y, face)
CUEMU_SURFACE(surfCubemapLayered, (int x, int y, int layer_face), x, y, layer_face)
#undef CUEMU_SURFACE
#undef CUEMU_AT
#undef CUEMU_LIST

#endif

/* texture.h: fetches from textures, and accesses to surfaces. */
#ifndef CUEMU_DEVICE_TEXTURE_H
#define CUEMU_DEVICE_TEXTURE_H
#include "../api_texture.h"
#include "../rounding.h"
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

CUEMU_DEVICE unsigned read_channel(const CuemuFootprint &from, const char *texel, unsigned at) {
  if (from.channel_bytes == 4) return ((const unsigned *)texel)[at];
  bool is_byte = from.channel_bytes == 1;
  unsigned bits =
      is_byte ? ((const unsigned char *)texel)[at] : ((const unsigned short *)texel)[at];
  int sign = is_byte ? 0x80 : 0x8000, extended = (int)(bits ^ sign) - sign;
  switch (from.decoding) {
  case CUEMU_SIGN_EXTENDED: return extended;
  case CUEMU_FROM_HALF: return __float_as_uint(__cuemu_half_to_float(bits));
  case CUEMU_UNSIGNED_FRACTION: return __float_as_uint((float)bits / (2 * sign - 1));
  case CUEMU_SIGNED_FRACTION:
    return __float_as_uint(fmaxf((float)extended / (sign - 1), from.count > 1 ? -2 : -1));
  default: return bits;
  }
}

CUEMU_DEVICE void find_texels(CuemuFootprint &footprint, cudaTextureObject_t texture,
                              unsigned fetch, float x, float y, float z, int index, float level) {
  if (!__cuemu_texture_footprint(&footprint, texture, fetch, x, y, z, index, level))
    __cuemu_assert_fail("the texture has been created or bound");
}

template <class T, unsigned fetch = CUEMU_FETCH_SAMPLE>
CUEMU_DEVICE T sample(cudaTextureObject_t texture, float x, float y, float z, int index,
                      float level) {
  using Channel = typename Texel<T>::Channel;
  constexpr unsigned channels = Texel<T>::channels;
  if (const void *texel = __cuemu_texel(texture, fetch, channels, sizeof(Channel), x, y, z, index))
    return *(const T *)texel;
  CuemuFootprint from;
  find_texels(from, texture, fetch, x, y, z, index, level);
  Texel<T> result;
  for (unsigned at = 0; at < channels; at++) {
    unsigned bits = from.border[at];
    for (unsigned i = 0; i < from.count && at < from.channels; i++) {
      unsigned next = read_channel(from, from.texels[i], at);
      float sum = fmaf(from.weights[i], __uint_as_float(next), __uint_as_float(bits));
      bits = from.is_filtered ? __float_as_uint(sum) : next;
    }
    result.values[at] = from_bits<Channel>(bits);
  }
  return __builtin_bit_cast(T, result);
}

template <class T>
CUEMU_DEVICE T *on_surface(cudaSurfaceObject_t surface, int x, int y, int slice,
                           cudaSurfaceBoundaryMode mode) {
  void *at =
      __cuemu_surface_address(surface, sizeof(T), x, y, slice, mode == cudaBoundaryModeClamp);
  if (!at && mode != cudaBoundaryModeZero)
    __cuemu_assert_fail("the surface exists, and the coordinates (x in bytes) lie within it");
  return (T *)at;
}

CUEMU_DEVICE float level_of(cudaTextureObject_t texture, float step) {
  return __cuemu_mipmap_level(texture, step, 0, 0);
}
CUEMU_DEVICE float level_of(cudaTextureObject_t texture, float2 step) {
  return __cuemu_mipmap_level(texture, step.x, step.y, 0);
}
CUEMU_DEVICE float level_of(cudaTextureObject_t texture, float4 step) {
  return __cuemu_mipmap_level(texture, step.x, step.y, step.z);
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
              __cuemu::sample<T>(                                                                  \
                  texture, __VA_ARGS__,                                                            \
                  fmaxf(__cuemu::level_of(texture, across), __cuemu::level_of(texture, down))))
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
  CuemuFootprint from;
  __cuemu::find_texels(from, texture, CUEMU_FETCH_GATHER, x, y, 0, 0, 0);
  __cuemu::Texel<T> result;
  for (unsigned i = 0, at = channel & 3; i < result.channels; i++)
    result.values[i] = __cuemu::from_bits<typename __cuemu::Texel<T>::Channel>(
        from.texels[i] && at < from.channels ? __cuemu::read_channel(from, from.texels[i], at)
                                             : from.border[at]);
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
    if (T *at = __cuemu::on_surface<T>(surface, __VA_ARGS__, mode)) *at = value;                   \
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

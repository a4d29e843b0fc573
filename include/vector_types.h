/* vector_types.h: float4, dim3 and their kin, with the functions that make them. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__
#include "cuemu/qualifiers.h"

/* curand_kernel.h expects these, in a .cpp file too. */
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END

#define CUEMU_VECTOR(Name, T, alignment, parameters, ...)                                          \
  typedef struct __align__(alignment) Name {                                                       \
    T __VA_ARGS__;                                                                                 \
  } Name;                                                                                          \
  CUEMU_HOST_DEVICE Name make_##Name parameters {                                                  \
    Name made = {__VA_ARGS__};                                                                     \
    return made;                                                                                   \
  }
#define CUEMU_VECTOR4(Name, T, alignment)                                                          \
  CUEMU_VECTOR(Name, T, alignment, (T x, T y, T z, T w), x, y, z, w)
#define CUEMU_VECTORS(name, T)                                                                     \
  CUEMU_VECTOR(name##1, T, sizeof(T), (T x), x)                                                    \
  CUEMU_VECTOR(name##2, T, 2 * sizeof(T), (T x, T y), x, y)                                        \
  CUEMU_VECTOR(name##3, T, sizeof(T), (T x, T y, T z), x, y, z)                                    \
  CUEMU_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)
#define CUEMU_WIDE_VECTORS(name, T)                                                                \
  CUEMU_VECTORS(name, T) CUEMU_VECTOR4(name##4_16a, T, 16) CUEMU_VECTOR4(name##4_32a, T, 32)

CUEMU_VECTORS(char, signed char)
CUEMU_VECTORS(uchar, unsigned char)
CUEMU_VECTORS(short, short)
CUEMU_VECTORS(ushort, unsigned short)
CUEMU_VECTORS(int, int)
CUEMU_VECTORS(uint, unsigned)
CUEMU_VECTORS(float, float)
CUEMU_WIDE_VECTORS(long, long)
CUEMU_WIDE_VECTORS(ulong, unsigned long)
CUEMU_WIDE_VECTORS(longlong, long long)
CUEMU_WIDE_VECTORS(ulonglong, unsigned long long)
CUEMU_WIDE_VECTORS(double, double)
#undef CUEMU_WIDE_VECTORS
#undef CUEMU_VECTORS
#undef CUEMU_VECTOR4
#undef CUEMU_VECTOR

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  CUEMU_INLINE __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
  CUEMU_INLINE __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  CUEMU_INLINE __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

#endif

/* bits.h: values as the 64 bits that primitives take and return. */
#ifndef CUEMU_DEVICE_BITS_H
#define CUEMU_DEVICE_BITS_H
#include "../primitives.h"
#include "math_library.h"

CUEMU_LIBRARY int __float_as_int(float);
CUEMU_LIBRARY unsigned __float_as_uint(float);
CUEMU_LIBRARY float __int_as_float(int), __uint_as_float(unsigned);
CUEMU_LIBRARY long long __double_as_longlong(double);
CUEMU_LIBRARY double __longlong_as_double(long long);

/* Programs bring their own min, max and atomicAdd. A template yields to them where a function would
 * clash, and costs nothing unless it is used. */
#define CUEMU_REPLACEABLE template <int = 0> static CUEMU_INLINE

namespace __cuemu {
template <class T> CUEMU_DEVICE unsigned long long to_bits(T value) {
  return (unsigned long long)value & (~0ULL >> (64 - 8 * sizeof(T)));
}
CUEMU_DEVICE unsigned long long to_bits(float value) { return __float_as_uint(value); }
CUEMU_DEVICE unsigned long long to_bits(double value) { return __double_as_longlong(value); }

template <class T> CUEMU_DEVICE T from_bits(unsigned long long bits) { return (T)bits; }
template <> CUEMU_INLINE __device__ float from_bits<float>(unsigned long long bits) {
  return __uint_as_float((unsigned)bits);
}
template <> CUEMU_INLINE __device__ double from_bits<double>(unsigned long long bits) {
  return __longlong_as_double((long long)bits);
}
} // namespace __cuemu

#endif

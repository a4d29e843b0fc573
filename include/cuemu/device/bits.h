/* bits.h: values as the 64 bits that primitives take and return. */
#ifndef CUEMU_DEVICE_BITS_H
#define CUEMU_DEVICE_BITS_H
#include "../primitives.h"
#include "../qualifiers.h"

namespace __cuemu {
template <class T> CUEMU_DEVICE unsigned long long to_bits(T value) {
  return (unsigned long long)value & (~0ULL >> (64 - 8 * sizeof(T)));
}
CUEMU_DEVICE unsigned long long to_bits(float value) { return __builtin_bit_cast(unsigned, value); }
CUEMU_DEVICE unsigned long long to_bits(double value) {
  return __builtin_bit_cast(unsigned long long, value);
}

template <class T> CUEMU_DEVICE T from_bits(unsigned long long bits) { return (T)bits; }
template <> CUEMU_INLINE __device__ float from_bits<float>(unsigned long long bits) {
  return __builtin_bit_cast(float, (unsigned)bits);
}
template <> CUEMU_INLINE __device__ double from_bits<double>(unsigned long long bits) {
  return __builtin_bit_cast(double, bits);
}
} // namespace __cuemu

#endif

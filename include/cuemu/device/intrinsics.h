/* intrinsics.h: operations on bits, and loads with hints. */
#ifndef CUEMU_DEVICE_INTRINSICS_H
#define CUEMU_DEVICE_INTRINSICS_H
#include "../qualifiers.h"

CUEMU_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
CUEMU_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
CUEMU_DEVICE int __clz(int x) { return __builtin_clzg((unsigned)x, 32); }
CUEMU_DEVICE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
CUEMU_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
CUEMU_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
CUEMU_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
CUEMU_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
CUEMU_DEVICE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
CUEMU_DEVICE int __mul24(int a, int b) {
  return (int)((unsigned)((int)((unsigned)a << 8) >> 8) * (unsigned)((int)((unsigned)b << 8) >> 8));
}
CUEMU_DEVICE int __mulhi(int a, int b) { return (int)((long long)a * b >> 32); }
CUEMU_DEVICE unsigned __umulhi(unsigned a, unsigned b) {
  return (unsigned)((unsigned long long)a * b >> 32);
}

CUEMU_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
CUEMU_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
CUEMU_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
CUEMU_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
CUEMU_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
CUEMU_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }

template <class T> CUEMU_DEVICE T __ldg(const T *address) { return *address; }

#endif

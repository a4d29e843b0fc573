/* narrow_common.h: what narrow_scalar.h and narrow_pair.h share. */
#ifndef CUEMU_NARROW_COMMON_H
#define CUEMU_NARROW_COMMON_H
#include "../vector_types.h"
#include "rounding.h"
#include <math.h>

#define CUEMU_MEMBER CUEMU_INLINE __host__ __device__
#define CUEMU_JOIN(a, b) CUEMU_JOIN_NOW(a, b)
#define CUEMU_JOIN_NOW(a, b) a##b

struct __half;
struct __nv_bfloat16;

#ifdef __CUDA__
CUEMU_LIBRARY float __cuemu_narrow_fma(float a, float b, float c);
#endif
/* A sum and a product that device code may fuse. */
#ifdef __CUDA_ARCH__
extern "C" __host__ __device__ __attribute__((const)) __cuemu::Binary<float> __cuemu_narrow_add,
    __cuemu_narrow_multiply;
#else
CUEMU_HOST_DEVICE float __cuemu_narrow_add(float a, float b) { return a + b; }
CUEMU_HOST_DEVICE float __cuemu_narrow_multiply(float a, float b) { return a * b; }
#endif

namespace __cuemu {
template <class T> CUEMU_HOST_DEVICE T saturated(float x) {
  return (T)__cuemu_saturate(x, 8 * sizeof(T), (T)-1 < (T)1);
}
CUEMU_HOST_DEVICE float within_unit(float x) { return fminf(fmaxf(x, 0), 1); }
CUEMU_HOST_DEVICE float one_or_nan(float x, float y) {
  float ordered = !__builtin_isunordered(x, y);
  return ordered / ordered;
}
} // namespace __cuemu

#define CUEMU_NARROW_MATH(X)                                                                       \
  X(ceil, ceilf(x))                                                                                \
  X(floor, floorf(x))                                                                              \
  X(rint, rintf(x))                                                                                \
  X(trunc, truncf(x))                                                                              \
  X(rcp, 1 / x)                                                                                    \
  X(sqrt, sqrtf(x))                                                                                \
  X(rsqrt, rsqrtf(x))                                                                              \
  X(exp, expf(x))                                                                                  \
  X(exp2, exp2f(x))                                                                                \
  X(exp10, exp10f(x))                                                                              \
  X(log, logf(x))                                                                                  \
  X(log2, log2f(x))                                                                                \
  X(log10, log10f(x))                                                                              \
  X(sin, sinf(x))                                                                                  \
  X(cos, cosf(x))                                                                                  \
  X(tanh, tanhf(x))                                                                                \
  X(tanh_approx, tanhf(x))

#define CUEMU_NARROW_ARITHMETIC(T, sign, function)                                                 \
  CUEMU_HOST_DEVICE T operator sign(const T &a, const T &b) { return function(a, b); }             \
  CUEMU_HOST_DEVICE T &operator sign##=(T & a, const T & b) { return a = function(a, b); }
#define CUEMU_NARROW_STEP(T, sign, one)                                                            \
  CUEMU_HOST_DEVICE T operator sign##sign(T &a, int) {                                             \
    T before = a;                                                                                  \
    a = a sign one;                                                                                \
    return before;                                                                                 \
  }                                                                                                \
  CUEMU_HOST_DEVICE T &operator sign##sign(T & a) { return a = a sign one; }
#define CUEMU_NARROW_RELATION(T, sign, function)                                                   \
  CUEMU_HOST_DEVICE bool operator sign(const T &a, const T &b) { return function(a, b); }
#define CUEMU_NARROW_OPERATORS(T, one, prefix, suffix, divide, compare)                            \
  CUEMU_NARROW_ARITHMETIC(T, +, prefix##add##suffix)                                               \
  CUEMU_NARROW_ARITHMETIC(T, -, prefix##sub##suffix)                                               \
  CUEMU_NARROW_ARITHMETIC(T, *, prefix##mul##suffix)                                               \
  CUEMU_NARROW_ARITHMETIC(T, /, divide)                                                            \
  CUEMU_NARROW_STEP(T, +, one)                                                                     \
  CUEMU_NARROW_STEP(T, -, one)                                                                     \
  CUEMU_NARROW_RELATION(T, ==, compare##eq##suffix)                                                \
  CUEMU_NARROW_RELATION(T, !=, compare##neu##suffix)                                               \
  CUEMU_NARROW_RELATION(T, <, compare##lt##suffix)                                                 \
  CUEMU_NARROW_RELATION(T, >, compare##gt##suffix)                                                 \
  CUEMU_NARROW_RELATION(T, <=, compare##le##suffix)                                                \
  CUEMU_NARROW_RELATION(T, >=, compare##ge##suffix)                                                \
  CUEMU_HOST_DEVICE T operator+(const T &a) { return a; }                                          \
  CUEMU_HOST_DEVICE T operator-(const T &a) { return prefix##neg##suffix(a); }

#define CUEMU_NARROW_SHUFFLE(T, Bits, name, Operand)                                               \
  CUEMU_DEVICE T name##_sync(unsigned mask, T value, Operand operand, int width = 32) {            \
    unsigned bits = __builtin_bit_cast(Bits, value);                                               \
    return __builtin_bit_cast(T, (Bits)name##_sync(mask, bits, operand, width));                   \
  }                                                                                                \
  CUEMU_MASKLESS(name) T name(T value, Operand operand, int width = 32) {                          \
    return name##_sync(__cuemu_activemask(1), value, operand, width);                              \
  }
#define CUEMU_NARROW_COLLECTIVES(T, Bits, add)                                                     \
  CUEMU_NARROW_SHUFFLE(T, Bits, __shfl, int)                                                       \
  CUEMU_NARROW_SHUFFLE(T, Bits, __shfl_up, unsigned)                                               \
  CUEMU_NARROW_SHUFFLE(T, Bits, __shfl_down, unsigned)                                             \
  CUEMU_NARROW_SHUFFLE(T, Bits, __shfl_xor, int)                                                   \
  CUEMU_REPLACEABLE __device__ T atomicAdd(T *address, T value) {                                  \
    Bits seen = __cuemu::atomic<CUEMU_ATOMIC_LOAD, CUEMU_SCOPE_DEVICE>((Bits *)address, (Bits)0);  \
    for (Bits expected = ~seen; seen != expected;) {                                               \
      Bits sum = __builtin_bit_cast(Bits, add(__builtin_bit_cast(T, expected = seen), value));     \
      seen = atomicCAS((Bits *)address, expected, sum);                                            \
    }                                                                                              \
    return __builtin_bit_cast(T, seen);                                                            \
  }

#endif

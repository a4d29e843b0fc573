/* math_library.h: the functions of <math.h> in device code. The compiler finds those that are only
 * declared in its device library, or else in the C library. */
#ifndef CUEMU_DEVICE_MATH_LIBRARY_H
#define CUEMU_DEVICE_MATH_LIBRARY_H
#include "../special_math.h"

#define CUEMU_LIBRARY extern "C" __device__ __attribute__((const))

namespace __cuemu {
template <class Result, class... Arguments> using Function = Result(Arguments...);
template <class T> using Unary = T(T);
template <class T> using Binary = T(T, T);
template <class T> using Ternary = T(T, T, T);
} // namespace __cuemu

#define CUEMU_C_MATH(T, f)                                                                         \
  CUEMU_LIBRARY __cuemu::Unary<T> acos##f, acosh##f, asin##f, asinh##f, atan##f, atanh##f,         \
      cbrt##f, ceil##f, cos##f, cosh##f, erf##f, erfc##f, exp##f, exp10##f, exp2##f, expm1##f,     \
      fabs##f, floor##f, j0##f, j1##f, lgamma##f, log##f, log10##f, log1p##f, log2##f, logb##f,    \
      nearbyint##f, rint##f, round##f, sin##f, sinh##f, sqrt##f, tan##f, tanh##f, tgamma##f,       \
      trunc##f, y0##f, y1##f;                                                                      \
  CUEMU_LIBRARY __cuemu::Binary<T> atan2##f, copysign##f, fdim##f, fmax##f, fmin##f, fmod##f,      \
      hypot##f, nextafter##f, pow##f, remainder##f;                                                \
  CUEMU_LIBRARY T fma##f(T, T, T), ldexp##f(T, int), scalbn##f(T, int), scalbln##f(T, long),       \
      jn##f(int, T), yn##f(int, T);                                                                \
  CUEMU_LIBRARY int ilogb##f(T);                                                                   \
  CUEMU_LIBRARY long lrint##f(T), lround##f(T);                                                    \
  CUEMU_LIBRARY long long llrint##f(T), llround##f(T);                                             \
  CUEMU_DEVICE T nan##f(const char *) { return __builtin_nan##f(""); }                             \
  CUEMU_DEVICE T frexp##f(T x, int *exponent) {                                                    \
    return ldexp##f(x, -(*exponent = __cuemu_frexp_exponent(x)));                                  \
  }                                                                                                \
  CUEMU_DEVICE T modf##f(T x, T *whole) {                                                          \
    *whole = trunc##f(x);                                                                          \
    return copysign##f(fdim##f(fabs##f(x), fabs##f(trunc##f(x))), x);                              \
  }                                                                                                \
  CUEMU_DEVICE T remquo##f(T x, T y, int *quotient) {                                              \
    *quotient = __cuemu_remquo_quotient(x, y);                                                     \
    return remainder##f(x, y);                                                                     \
  }                                                                                                \
  CUEMU_DEVICE void sincos##f(T x, T *sine, T *cosine) { *sine = sin##f(x), *cosine = cos##f(x); }
CUEMU_C_MATH(double, )
CUEMU_C_MATH(float, f)
#undef CUEMU_C_MATH

CUEMU_DEVICE float frexp(float x, int *exponent) { return frexpf(x, exponent); }
CUEMU_DEVICE float modf(float x, float *whole) { return modff(x, whole); }
CUEMU_DEVICE float remquo(float x, float y, int *quotient) { return remquof(x, y, quotient); }

CUEMU_DEVICE int abs(int x) { return __builtin_elementwise_abs(x); }
CUEMU_DEVICE long labs(long x) { return __builtin_elementwise_abs(x); }
CUEMU_DEVICE long long llabs(long long x) { return __builtin_elementwise_abs(x); }
CUEMU_DEVICE long abs(long x) { return labs(x); }
CUEMU_DEVICE long long abs(long long x) { return llabs(x); }

#endif

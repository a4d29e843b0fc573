/* math_library.h: the functions of <math.h> in device code. The compiler sends them to the C
 * library. */
#ifndef CUEMU_DEVICE_MATH_LIBRARY_H
#define CUEMU_DEVICE_MATH_LIBRARY_H
#include "../qualifiers.h"

#define CUEMU_LIBM extern "C" __device__ __attribute__((const))
#define CUEMU_UNARY(name)                                                                          \
  CUEMU_LIBM double name(double) noexcept;                                                         \
  CUEMU_LIBM float name##f(float) noexcept;
#define CUEMU_BINARY(name)                                                                         \
  CUEMU_LIBM double name(double, double) noexcept;                                                 \
  CUEMU_LIBM float name##f(float, float) noexcept;
#define CUEMU_TO_INTEGER(Result, name)                                                             \
  CUEMU_LIBM Result name(double) noexcept;                                                         \
  CUEMU_LIBM Result name##f(float) noexcept;

// clang-format off
CUEMU_UNARY(acos) CUEMU_UNARY(acosh) CUEMU_UNARY(asin) CUEMU_UNARY(asinh) CUEMU_UNARY(atan)
CUEMU_UNARY(atanh) CUEMU_UNARY(cbrt) CUEMU_UNARY(ceil) CUEMU_UNARY(cos) CUEMU_UNARY(cosh)
CUEMU_UNARY(erf) CUEMU_UNARY(erfc) CUEMU_UNARY(exp) CUEMU_UNARY(exp10) CUEMU_UNARY(exp2)
CUEMU_UNARY(expm1) CUEMU_UNARY(fabs) CUEMU_UNARY(floor) CUEMU_UNARY(lgamma) CUEMU_UNARY(log)
CUEMU_UNARY(log10) CUEMU_UNARY(log1p) CUEMU_UNARY(log2) CUEMU_UNARY(logb) CUEMU_UNARY(nearbyint)
CUEMU_UNARY(rint) CUEMU_UNARY(round) CUEMU_UNARY(sin) CUEMU_UNARY(sinh) CUEMU_UNARY(sqrt)
CUEMU_UNARY(tan) CUEMU_UNARY(tanh) CUEMU_UNARY(tgamma) CUEMU_UNARY(trunc)
CUEMU_BINARY(atan2) CUEMU_BINARY(copysign) CUEMU_BINARY(fdim) CUEMU_BINARY(fmax) CUEMU_BINARY(fmin)
CUEMU_BINARY(fmod) CUEMU_BINARY(hypot) CUEMU_BINARY(nextafter) CUEMU_BINARY(pow)
CUEMU_BINARY(remainder)
CUEMU_TO_INTEGER(int, ilogb) CUEMU_TO_INTEGER(long, lrint) CUEMU_TO_INTEGER(long, lround)
CUEMU_TO_INTEGER(long long, llrint) CUEMU_TO_INTEGER(long long, llround)
CUEMU_LIBM double fma(double, double, double) noexcept;
// clang-format on
CUEMU_LIBM float fmaf(float, float, float) noexcept;
CUEMU_LIBM double ldexp(double, int) noexcept;
CUEMU_LIBM float ldexpf(float, int) noexcept;

CUEMU_DEVICE int abs(int x) { return x < 0 ? -x : x; }
CUEMU_DEVICE long labs(long x) { return __builtin_labs(x); }
CUEMU_DEVICE long long llabs(long long x) { return __builtin_llabs(x); }
CUEMU_DEVICE long abs(long x) { return labs(x); }
CUEMU_DEVICE long long abs(long long x) { return llabs(x); }

#undef CUEMU_TO_INTEGER
#undef CUEMU_BINARY
#undef CUEMU_UNARY
#undef CUEMU_LIBM

#endif

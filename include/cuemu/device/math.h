/* math.h: what CUDA adds to the C math library. */
#ifndef CUEMU_DEVICE_MATH_H
#define CUEMU_DEVICE_MATH_H
#include "math_library.h"

#include <cmath>
#include <math.h>

/* Mixed arguments convert as they would in a comparison. */
#define CUEMU_MIN_MAX(Result, A, B)                                                                \
  CUEMU_HOST_DEVICE Result min(A a, B b) {                                                         \
    return __builtin_elementwise_min((Result)a, (Result)b);                                        \
  }                                                                                                \
  CUEMU_HOST_DEVICE Result max(A a, B b) { return __builtin_elementwise_max((Result)a, (Result)b); }
#define CUEMU_MIN_MAX_PAIRS(Narrow, Wide)                                                          \
  CUEMU_MIN_MAX(Narrow, Narrow, Narrow)                                                            \
  CUEMU_MIN_MAX(Wide, Wide, Wide)                                                                  \
  CUEMU_MIN_MAX(Wide, Narrow, Wide)                                                                \
  CUEMU_MIN_MAX(Wide, Wide, Narrow)
CUEMU_MIN_MAX_PAIRS(int, unsigned)
CUEMU_MIN_MAX_PAIRS(long, unsigned long)
CUEMU_MIN_MAX_PAIRS(long long, unsigned long long)
CUEMU_MIN_MAX_PAIRS(float, double)
#undef CUEMU_MIN_MAX_PAIRS
#undef CUEMU_MIN_MAX

CUEMU_HOST_DEVICE unsigned umin(unsigned a, unsigned b) { return min(a, b); }
CUEMU_HOST_DEVICE unsigned umax(unsigned a, unsigned b) { return max(a, b); }
CUEMU_HOST_DEVICE float rsqrtf(float x) { return 1 / sqrtf(x); }
CUEMU_HOST_DEVICE double rsqrt(double x) { return 1 / sqrt(x); }
CUEMU_HOST_DEVICE float rsqrt(float x) { return rsqrtf(x); }

CUEMU_DEVICE void sincosf(float x, float *sine, float *cosine) {
  *sine = sinf(x);
  *cosine = cosf(x);
}
CUEMU_DEVICE void sincos(double x, double *sine, double *cosine) {
  *sine = sin(x);
  *cosine = cos(x);
}

CUEMU_DEVICE float __expf(float x) { return expf(x); }
CUEMU_DEVICE float __logf(float x) { return logf(x); }
CUEMU_DEVICE float __log2f(float x) { return log2f(x); }
CUEMU_DEVICE float __sinf(float x) { return sinf(x); }
CUEMU_DEVICE float __cosf(float x) { return cosf(x); }
CUEMU_DEVICE float __powf(float x, float y) { return powf(x, y); }
CUEMU_DEVICE float __fdividef(float x, float y) { return x / y; }
CUEMU_DEVICE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

#endif

/* math.h: what CUDA adds to the C math library. */
#ifndef CUEMU_DEVICE_MATH_H
#define CUEMU_DEVICE_MATH_H
#include "bits.h"
#include "math_library.h"

#include <cmath>
#include <math.h>

#define CUEMU_EITHER_SIDE CUEMU_REPLACEABLE __host__ __device__
#define CUEMU_DEVICE_ONLY CUEMU_REPLACEABLE __device__

/* ---- min and max. Mixed arguments convert as they would in a comparison. ---- */

#define CUEMU_MIN_MAX(Result, A, B, prefix, least, most)                                           \
  CUEMU_EITHER_SIDE Result prefix##min(A a, B b) { return least((Result)a, (Result)b); }           \
  CUEMU_EITHER_SIDE Result prefix##max(A a, B b) { return most((Result)a, (Result)b); }
#define CUEMU_OF_INTEGERS(Result, A, B, prefix)                                                    \
  CUEMU_MIN_MAX(Result, A, B, prefix, __builtin_elementwise_min, __builtin_elementwise_max)
#define CUEMU_OF_EITHER_SIGN(T)                                                                    \
  CUEMU_OF_INTEGERS(T, T, T, )                                                                     \
  CUEMU_OF_INTEGERS(unsigned T, unsigned T, unsigned T, )                                          \
  CUEMU_OF_INTEGERS(unsigned T, T, unsigned T, )                                                   \
  CUEMU_OF_INTEGERS(unsigned T, unsigned T, T, )
CUEMU_OF_EITHER_SIGN(int)
CUEMU_OF_EITHER_SIGN(long)
CUEMU_OF_EITHER_SIGN(long long)
CUEMU_OF_INTEGERS(unsigned, unsigned, unsigned, u)
CUEMU_OF_INTEGERS(long long, long long, long long, ll)
CUEMU_OF_INTEGERS(unsigned long long, unsigned long long, unsigned long long, ull)
CUEMU_MIN_MAX(float, float, float, , fminf, fmaxf)
CUEMU_MIN_MAX(double, double, double, , fmin, fmax)
CUEMU_MIN_MAX(double, float, double, , fmin, fmax)
CUEMU_MIN_MAX(double, double, float, , fmin, fmax)
#undef CUEMU_OF_EITHER_SIGN
#undef CUEMU_OF_INTEGERS
#undef CUEMU_MIN_MAX

/* ---- Functions that the C library lacks ---- */

#define CUEMU_SPECIAL(name, f_or_not)                                                              \
  CUEMU_EITHER_SIDE double name(double x) { return __cuemu_##name(x); }                            \
  CUEMU_EITHER_SIDE float name(float x) { return (float)__cuemu_##name##f_or_not(x); }             \
  CUEMU_EITHER_SIDE float name##f(float x) { return (float)__cuemu_##name##f_or_not(x); }
CUEMU_SPECIAL(sinpi, f)
CUEMU_SPECIAL(cospi, f)
CUEMU_SPECIAL(rcbrt, )
CUEMU_SPECIAL(erfinv, )
CUEMU_SPECIAL(erfcinv, )
CUEMU_SPECIAL(erfcx, )
CUEMU_SPECIAL(normcdf, f)
CUEMU_SPECIAL(normcdfinv, )
CUEMU_SPECIAL(cyl_bessel_i0, )
CUEMU_SPECIAL(cyl_bessel_i1, )
#undef CUEMU_SPECIAL

#define CUEMU_IN_PRECISION(T, f)                                                                   \
  CUEMU_EITHER_SIDE T rsqrt##f(T x) { return 1 / sqrt##f(x); }                                     \
  CUEMU_EITHER_SIDE void sincospi##f(T x, T *sine, T *cosine) {                                    \
    *sine = __cuemu_sinpi##f(x), *cosine = __cuemu_cospi##f(x);                                    \
  }                                                                                                \
  CUEMU_DEVICE_ONLY T fdivide##f(T x, T y) { return x / y; }                                       \
  CUEMU_DEVICE_ONLY T rhypot##f(T x, T y) { return (T)(1 / hypot((double)x, (double)y)); }         \
  CUEMU_NORMS(T, f, , ) CUEMU_NORMS(T, f, r, 1 /)
#define CUEMU_NORMS(T, f, r, reciprocal)                                                           \
  CUEMU_DEVICE_ONLY T r##norm3d##f(T x, T y, T z) {                                                \
    return (T)(reciprocal __builtin_hypot(__builtin_hypot(x, y), z));                              \
  }                                                                                                \
  CUEMU_DEVICE_ONLY T r##norm4d##f(T x, T y, T z, T w) {                                           \
    return (T)(reciprocal __builtin_hypot(__builtin_hypot(x, y), __builtin_hypot(z, w)));          \
  }                                                                                                \
  CUEMU_DEVICE_ONLY T r##norm##f(int count, const T *values) {                                     \
    double length = 0;                                                                             \
    for (int i = 0; i < count; i++) length = __builtin_hypot(length, values[i]);                   \
    return (T)(reciprocal length);                                                                 \
  }
CUEMU_IN_PRECISION(double, )
CUEMU_IN_PRECISION(float, f)
#undef CUEMU_NORMS
#undef CUEMU_IN_PRECISION

/* ---- Overloads for float that <cmath> does not have ---- */

CUEMU_EITHER_SIDE float rsqrt(float x) { return rsqrtf(x); }
CUEMU_EITHER_SIDE float exp10(float x) { return exp10f(x); }
CUEMU_EITHER_SIDE float j0(float x) { return j0f(x); }
CUEMU_EITHER_SIDE float j1(float x) { return j1f(x); }
CUEMU_EITHER_SIDE float jn(int n, float x) { return jnf(n, x); }
CUEMU_EITHER_SIDE float y0(float x) { return y0f(x); }
CUEMU_EITHER_SIDE float y1(float x) { return y1f(x); }
CUEMU_EITHER_SIDE float yn(int n, float x) { return ynf(n, x); }
CUEMU_EITHER_SIDE void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
CUEMU_EITHER_SIDE void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }

/* ---- The C library's own names for classes of numbers ---- */

#define CUEMU_CLASS(name, test)                                                                    \
  CUEMU_DEVICE int name(double x) { return test(x); }                                              \
  CUEMU_DEVICE int name##f(float x) { return test(x); }
CUEMU_CLASS(__isnan, __builtin_isnan)
CUEMU_CLASS(__isinf, __builtin_isinf)
CUEMU_CLASS(__finite, __builtin_isfinite)
CUEMU_CLASS(__signbit, __builtin_signbit)
#undef CUEMU_CLASS
CUEMU_DEVICE int isnanf(float x) { return __isnanf(x); }
CUEMU_DEVICE int isinff(float x) { return __isinff(x); }

/* ---- The fast forms ---- */

CUEMU_LIBRARY __cuemu::Unary<float> __cosf, __exp10f, __expf, __log10f, __log2f, __logf, __sinf,
    __tanf, __tanhf, __saturatef, __frsqrt_rn;
CUEMU_LIBRARY __cuemu::Binary<float> __powf, __fdividef;
CUEMU_DEVICE void __sincosf(float x, float *sine, float *cosine) {
  *sine = __sinf(x), *cosine = __cosf(x);
}

#undef CUEMU_DEVICE_ONLY
#undef CUEMU_EITHER_SIDE

#endif

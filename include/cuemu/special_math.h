/* special_math.h: the functions that CUDA has and the C library lacks, for host and device code.
 *
 * This header is both C and CUDA C++. */
#ifndef CUEMU_SPECIAL_MATH_H
#define CUEMU_SPECIAL_MATH_H
#include "qualifiers.h"

typedef double CuemuSpecialFunction(double);

CUEMU_BEGIN_C
__host__ __device__ __attribute__((const)) CuemuSpecialFunction __cuemu_sinpi, __cuemu_cospi,
    __cuemu_rcbrt, __cuemu_erfinv, __cuemu_erfcinv, __cuemu_erfcx, __cuemu_normcdf,
    __cuemu_normcdfinv, __cuemu_cyl_bessel_i0, __cuemu_cyl_bessel_i1, __cuemu_far_sin,
    __cuemu_far_cos;
/* Device code inlines its own of these. */
__host__ __device__ __attribute__((const)) float __cuemu_sinpif(float x), __cuemu_cospif(float x),
    __cuemu_normcdff(float x);
__host__ __device__ __attribute__((const)) int __cuemu_frexp_exponent(double x);
__host__ __device__ __attribute__((const)) int __cuemu_remquo_quotient(double x, double y);
CUEMU_END_C

#endif

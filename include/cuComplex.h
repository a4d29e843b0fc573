/* cuComplex.h: complex numbers, as pairs of floats or of doubles. */
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_
#include "vector_types.h"
#include <math.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

/* Division first scales both operands, so that the square of the divisor cannot overflow. */
#define CUEMU_COMPLEX(C, T, f)                                                                     \
  CUEMU_HOST_DEVICE C make_##C(T real, T imaginary) { return make_##T##2(real, imaginary); }       \
  CUEMU_HOST_DEVICE T cuCreal##f(C a) { return a.x; }                                              \
  CUEMU_HOST_DEVICE T cuCimag##f(C a) { return a.y; }                                              \
  CUEMU_HOST_DEVICE T cuCabs##f(C a) { return hypot##f(a.x, a.y); }                                \
  CUEMU_HOST_DEVICE C cuConj##f(C a) { return make_##C(a.x, -a.y); }                               \
  CUEMU_HOST_DEVICE C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }               \
  CUEMU_HOST_DEVICE C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }               \
  CUEMU_HOST_DEVICE C cuCmul##f(C a, C b) {                                                        \
    return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                 \
  }                                                                                                \
  CUEMU_HOST_DEVICE C cuCfma##f(C a, C b, C c) {                                                   \
    return make_##C(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);                     \
  }                                                                                                \
  CUEMU_HOST_DEVICE C cuCdiv##f(C a, C b) {                                                        \
    T scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                                   \
    C mirrored = make_##C(b.x * scale, -b.y * scale);                                              \
    C product = cuCmul##f(make_##C(a.x * scale, a.y * scale), mirrored);                           \
    T inverse = 1 / (mirrored.x * mirrored.x + mirrored.y * mirrored.y);                           \
    return make_##C(product.x * inverse, product.y * inverse);                                     \
  }
CUEMU_COMPLEX(cuFloatComplex, float, f)
CUEMU_COMPLEX(cuDoubleComplex, double, )
#undef CUEMU_COMPLEX

CUEMU_HOST_DEVICE cuComplex make_cuComplex(float real, float imaginary) {
  return make_float2(real, imaginary);
}
CUEMU_HOST_DEVICE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) {
  return make_double2(a.x, a.y);
}
CUEMU_HOST_DEVICE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_float2((float)a.x, (float)a.y);
}

#endif

/* rounding.h: the machine's arithmetic in other rounding modes and narrower formats.
 *
 * This header is both C and CUDA C++, and host code may call these too. */
#ifndef CUEMU_ROUNDING_H
#define CUEMU_ROUNDING_H
#include "qualifiers.h"

enum CuemuRounding { CUEMU_TO_NEAREST, CUEMU_TO_ZERO, CUEMU_UPWARD, CUEMU_DOWNWARD };
enum CuemuOperation { CUEMU_ADD, CUEMU_MULTIPLY, CUEMU_DIVIDE, CUEMU_SQRT, CUEMU_FMA };
enum CuemuConversion {
  CUEMU_SIGNED_TO_FLOAT,
  CUEMU_UNSIGNED_TO_FLOAT,
  CUEMU_DOUBLE_TO_FLOAT,
  CUEMU_SIGNED_TO_DOUBLE,
  CUEMU_UNSIGNED_TO_DOUBLE
};
enum CuemuNarrowFormat { CUEMU_HALF, CUEMU_BFLOAT16, CUEMU_E4M3, CUEMU_E5M2 };

#define CUEMU_PURE __host__ __device__ __attribute__((const))
CUEMU_BEGIN_C
CUEMU_PURE float __cuemu_rounded_float(int operation, int rounding, float a, float b, float c);
CUEMU_PURE double __cuemu_rounded_double(int operation, int rounding, double a, double b, double c);
CUEMU_PURE double __cuemu_convert(int conversion, int rounding, unsigned long long bits);

/* Narrow numbers are passed as their bits. With `finite`, overflow gives the largest number. */
CUEMU_PURE unsigned __cuemu_narrow(int format, int rounding, int finite, double x);
CUEMU_PURE float __cuemu_widen(int format, unsigned bits);
CUEMU_PURE unsigned short __cuemu_float_to_half(float x);
CUEMU_PURE unsigned short __cuemu_float_to_bfloat16(float x);
CUEMU_PURE unsigned short __cuemu_double_to_half(double x);
CUEMU_PURE unsigned short __cuemu_double_to_bfloat16(double x);
CUEMU_PURE float __cuemu_half_to_float(unsigned short bits);
CUEMU_PURE float __cuemu_bfloat16_to_float(unsigned short bits);
/* The whole part of `x`, or the nearest that an integer of `width` bits can hold. */
CUEMU_PURE long long __cuemu_saturate(float x, int width, int is_signed);
CUEMU_END_C
#undef CUEMU_PURE

#endif

/* Conversions, and arithmetic with a stated rounding. */
#include "cuemu/rounding.h"
#include "emu/device/vector_math/library.h"

#define AS(To, name, From, expression)                                                             \
  To LIBRARY(name)(From x) { return (To)(expression); }

AS(int32_t, __float_as_int, float, float_bits(x))
AS(uint32_t, __float_as_uint, float, float_bits(x))
AS(float, __int_as_float, int32_t, float_of(x))
AS(float, __uint_as_float, uint32_t, float_of(x))
AS(int64_t, __double_as_longlong, double, double_bits(x))
AS(double, __longlong_as_double, int64_t, double_of(x))
AS(int32_t, __double2hiint, double, double_bits(x) >> 32)
AS(int32_t, __double2loint, double, double_bits(x))
double LIBRARY(__hiloint2double)(uint32_t high, uint32_t low) {
  return double_of((uint64_t)high << 32 | low);
}

/* ---- To integers ---- */

#define TO_INTEGER(To, name, From, f)                                                              \
  AS(To, name##_rn, From, rint##f(x))                                                              \
  AS(To, name##_rz, From, x)                                                                       \
  AS(To, name##_ru, From, ceil##f(x))                                                              \
  AS(To, name##_rd, From, floor##f(x))
#define TO_INTEGERS(From, f)                                                                       \
  TO_INTEGER(int32_t, __##From##2int, From, f)                                                     \
  TO_INTEGER(uint32_t, __##From##2uint, From, f)                                                   \
  TO_INTEGER(int64_t, __##From##2ll, From, f)                                                      \
  TO_INTEGER(uint64_t, __##From##2ull, From, f)                                                    \
  AS(int64_t, lrint##f, From, rint##f(x))                                                          \
  AS(int64_t, llrint##f, From, rint##f(x))                                                         \
  AS(int64_t, lround##f, From, round##f(x))                                                        \
  AS(int64_t, llround##f, From, round##f(x))
TO_INTEGERS(float, f)
TO_INTEGERS(double, )

/* What the C library gives for 0 and NaN depends on the processor. */
__attribute__((const)) double logb(double x);
AS(int32_t, ilogb, double, pick_double(x != x, -INFINITY, logb(x)))
AS(int32_t, ilogbf, float, pick_double(x != x, -INFINITY, logb(x)))

/* ---- To floating point ---- */

#define DIRECTED(DEFINE, name, ...)                                                                \
  DEFINE(name##_rz, CUEMU_TO_ZERO, __VA_ARGS__)                                                    \
  DEFINE(name##_ru, CUEMU_UPWARD, __VA_ARGS__)                                                     \
  DEFINE(name##_rd, CUEMU_DOWNWARD, __VA_ARGS__)
#define CONVERT(name, mode, To, From, bits, op)                                                    \
  AS(To, name, From, __cuemu_convert(op, mode, bits(x)))
#define CONVERSIONS(To, name, From, bits, op)                                                      \
  AS(To, name##_rn, From, x) DIRECTED(CONVERT, name, To, From, bits, op)

CONVERSIONS(float, __int2float, int32_t, (int64_t), CUEMU_SIGNED_TO_FLOAT)
CONVERSIONS(float, __uint2float, uint32_t, (uint64_t), CUEMU_UNSIGNED_TO_FLOAT)
CONVERSIONS(float, __ll2float, int64_t, (int64_t), CUEMU_SIGNED_TO_FLOAT)
CONVERSIONS(float, __ull2float, uint64_t, (uint64_t), CUEMU_UNSIGNED_TO_FLOAT)
CONVERSIONS(float, __double2float, double, double_bits, CUEMU_DOUBLE_TO_FLOAT)
CONVERSIONS(double, __ll2double, int64_t, (int64_t), CUEMU_SIGNED_TO_DOUBLE)
CONVERSIONS(double, __ull2double, uint64_t, (uint64_t), CUEMU_UNSIGNED_TO_DOUBLE)
AS(double, __int2double_rn, int32_t, x)
AS(double, __uint2double_rn, uint32_t, x)

/* ---- Arithmetic. What rounds to nearest is never fused with its neighbours. ---- */

#define ROUNDED(name, mode, T, parameters, op, ...)                                                \
  T LIBRARY(name) parameters { return __cuemu_rounded_##T(op, mode, __VA_ARGS__); }
#define OPERATION(T, name, parameters, nearest, ...)                                               \
  T LIBRARY(name##_rn) parameters { return nearest; }                                              \
  DIRECTED(ROUNDED, name, T, parameters, __VA_ARGS__)
#define FUSED(T, name)                                                                             \
  OPERATION(T, name, (T a, T b, T c), __builtin_elementwise_fma(a, b, c), CUEMU_FMA, a, b, c)
#define OPERATIONS(T, prefix)                                                                      \
  OPERATION(T, prefix##add, (T a, T b), a + b, CUEMU_ADD, a, b, 0)                                 \
  OPERATION(T, prefix##sub, (T a, T b), a - b, CUEMU_ADD, a, -b, 0)                                \
  OPERATION(T, prefix##mul, (T a, T b), (a * b), CUEMU_MULTIPLY, a, b, 0)                          \
  OPERATION(T, prefix##div, (T a, T b), a / b, CUEMU_DIVIDE, a, b, 0)                              \
  OPERATION(T, prefix##rcp, (T a), 1 / a, CUEMU_DIVIDE, 1, a, 0)                                   \
  OPERATION(T, prefix##sqrt, (T a), ROOT(a), CUEMU_SQRT, a, 0, 0)
OPERATIONS(float, __f)
OPERATIONS(double, __d)
FUSED(float, __fmaf)
FUSED(float, __fmaf_ieee)
FUSED(double, __fma)

/* ---- half and bfloat16: the common cases of emu/device/math/narrow.c ---- */

REINTERPRET(uint16_t, half_bits, _Float16)
REINTERPRET(_Float16, half_of, uint16_t)

AS(float, __cuemu_half_to_float, uint16_t, half_of(x))
AS(float, __cuemu_bfloat16_to_float, uint16_t, float_of((uint32_t)x << 16))

uint16_t LIBRARY(__cuemu_float_to_half)(float x) {
  return half_bits((_Float16)pick(x == x, x, FLOAT_NAN));
}

HELPER uint16_t nearest_bfloat16(float x, float nan) {
  uint32_t bits = float_bits(x), rounded = bits + 0x7fff + (bits >> 16 & 1);
  return float_bits(pick(x == x, float_of(rounded), nan)) >> 16;
}
AS(uint16_t, __cuemu_float_to_bfloat16, float, nearest_bfloat16(x, FLOAT_NAN))

/* Rounds x + `lost` to odd, after which rounding to a narrower type gives what one rounding would.
 */
HELPER float round_to_odd(double x, double lost) {
  float nearest = (float)x;
  double error = (x - nearest) + lost;
  bool inexact = (error < 0) | (error > 0), too_large = inexact & ((error < 0) == (x > 0));
  return float_of((float_bits(nearest) - too_large) | inexact);
}

/* From double, a NaN keeps its sign and its leading bits. */
AS(uint16_t, __cuemu_double_to_half, double, half_bits((_Float16)round_to_odd(x, 0)))
AS(uint16_t, __cuemu_double_to_bfloat16, double, nearest_bfloat16(round_to_odd(x, 0), (float)x))

/* The compiler fuses these two where it can. */
float LIBRARY(__cuemu_narrow_add)(float a, float b) { return a + b; }
float LIBRARY(__cuemu_narrow_multiply)(float a, float b) { return a * b; }
float LIBRARY(__cuemu_narrow_fma)(float a, float b, float c) {
  double product = (double)a * b, sum = product + c, from_c = sum - product;
  return round_to_odd(sum, (product - (sum - from_c)) + (c - from_c));
}

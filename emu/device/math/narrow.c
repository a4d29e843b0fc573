/* Floating-point formats of 16 and 8 bits. */
#include "cuemu/rounding.h"
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  int fraction_bits, bias;
  unsigned largest; /* the next pattern is infinity, or NaN in a format without one */
  unsigned sign;    /* the pattern below this one is the NaN that conversions give */
} Format;

static const Format formats[] = {[CUEMU_HALF] = {10, 15, 0x7bff, 0x8000},
                                 [CUEMU_BFLOAT16] = {7, 127, 0x7f7f, 0x8000},
                                 [CUEMU_E4M3] = {3, 7, 0x7e, 0x80},
                                 [CUEMU_E5M2] = {2, 15, 0x7b, 0x80}};

static double power_of_two(int exponent) {
  uint64_t bits = (uint64_t)(exponent + 1023) << 52;
  double power;
  memcpy(&power, &bits, sizeof power);
  return power;
}

/* The pattern of a finite magnitude, as if the exponent had no upper limit. */
static unsigned encode(const Format *format, double magnitude, bool nearest, bool away) {
  uint64_t bits;
  memcpy(&bits, &magnitude, sizeof bits);
  int exponent = (int)(bits >> 52) - 1023, lowest = 1 - format->bias;
  if (exponent < lowest) exponent = lowest;
  double steps = magnitude * power_of_two(format->fraction_bits - exponent);
  unsigned whole = (unsigned)steps;
  double rest = steps - whole;
  bool up = nearest ? (rest > 0.5) | ((rest == 0.5) & whole) : away && rest > 0;
  return ((unsigned)(exponent - lowest) << format->fraction_bits) + whole + up;
}

unsigned __cuemu_narrow(int format, int rounding, int finite, double x) {
  const Format *to = &formats[format];
  bool negative = signbit(x), nearest = rounding == CUEMU_TO_NEAREST;
  bool away = rounding == (negative ? CUEMU_DOWNWARD : CUEMU_UPWARD);
  if (isnan(x)) return to->sign - 1;
  unsigned bits = isinf(x) ? to->sign : encode(to, fabs(x), nearest, away);
  if (bits > to->largest) bits = to->largest + (!finite && (nearest || away || isinf(x)));
  return negative ? bits | to->sign : bits;
}

float __cuemu_widen(int format, unsigned bits) {
  const Format *from = &formats[format];
  unsigned magnitude = bits & (from->sign - 1), one = 1U << from->fraction_bits;
  if (magnitude == from->sign - 1 || magnitude > from->largest + 1) return NAN;
  int exponent = (int)(magnitude / one);
  double value = (exponent ? one + magnitude % one : 2 * magnitude) *
                 power_of_two(exponent - from->bias - from->fraction_bits);
  if (magnitude > from->largest) value = INFINITY;
  return (float)(bits & from->sign ? -value : value);
}

long long __cuemu_saturate(float x, int width, int is_signed) {
  uint64_t most = UINT64_MAX >> (64 - width + is_signed);
  double limit = power_of_two(width - is_signed);
  if (isnan(x)) return width == 64 ? INT64_MIN : 0;
  if (x >= limit) return (long long)most;
  if (!is_signed) return x > 0 ? (long long)(uint64_t)x : 0;
  return x > -limit ? (long long)x : (long long)~most;
}

/* For host code. Device code inlines its own, from emu/device/vector_math/library_convert.c. */

unsigned short __cuemu_double_to_half(double x) {
  return __cuemu_narrow(CUEMU_HALF, CUEMU_TO_NEAREST, false, x);
}
unsigned short __cuemu_double_to_bfloat16(double x) {
  return __cuemu_narrow(CUEMU_BFLOAT16, CUEMU_TO_NEAREST, false, x);
}
unsigned short __cuemu_float_to_half(float x) { return __cuemu_double_to_half(x); }
unsigned short __cuemu_float_to_bfloat16(float x) { return __cuemu_double_to_bfloat16(x); }
float __cuemu_half_to_float(unsigned short bits) { return __cuemu_widen(CUEMU_HALF, bits); }
float __cuemu_bfloat16_to_float(unsigned short bits) { return __cuemu_widen(CUEMU_BFLOAT16, bits); }

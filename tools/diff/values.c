#include "tools/diff/values.h"
#include <math.h>
#include <string.h>

static uint64_t sign_bit(const Type *type) { return (uint64_t)1 << (8 * type->size - 1); }

static double value_of_half(uint64_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                     : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                    : ldexp(fraction, -24);
  return bits >> 15 ? -magnitude : magnitude;
}

double value_of(const Type *type, uint64_t bits) {
  if (type->kind == TYPE_HALF) return value_of_half(bits);
  double wide;
  float narrow;
  memcpy(&wide, &bits, sizeof wide);
  memcpy(&narrow, &(uint32_t){type->kind == TYPE_BFLOAT ? bits << 16 : bits}, sizeof narrow);
  return type->size == sizeof wide ? wide : narrow;
}

double number_of(const Type *type, uint64_t bits) {
  if (is_floating(type)) return value_of(type, bits);
  if (type->kind != TYPE_SIGNED) return (double)bits;
  return (double)(int64_t)((bits ^ sign_bit(type)) - sign_bit(type));
}

uint64_t sort_key(const Type *type, uint64_t bits) {
  if (!is_floating(type)) return bits;
  if (isnan(value_of(type, bits))) return UINT64_MAX;
  uint64_t sign = sign_bit(type), magnitude = bits & (sign - 1);
  return bits & sign ? sign - magnitude : sign + magnitude;
}

Distance distance_between(const Type *type, uint64_t a, uint64_t b) {
  double one = value_of(type, a), other = value_of(type, b);
  if (one == other || (isnan(one) && isnan(other))) return (Distance){0};
  if (!isfinite(one) || !isfinite(other)) return (Distance){UINT64_MAX, INFINITY, INFINITY};
  uint64_t low = sort_key(type, one < other ? a : b), high = sort_key(type, one < other ? b : a);
  return (Distance){high - low, fabs(one - other),
                    fabs(one - other) / fmax(fabs(one), fabs(other))};
}

/* Doubles are often sums of floats, so their default tolerance is much wider than their own
 * precision. */
double default_rtol(const Type *type) {
  if (type->kind == TYPE_FLOAT) return type->size == sizeof(float) ? 1e-5 : 1e-7;
  return type->kind == TYPE_HALF ? 2e-3 : 1.6e-2;
}

bool is_tolerable(const Tolerance *tolerance, const Type *type, Distance distance) {
  if (tolerance->is_given)
    return distance.ulp <= tolerance->ulp || distance.relative <= tolerance->rtol ||
           distance.absolute <= tolerance->atol;
  return distance.ulp <= 2 || distance.relative <= default_rtol(type);
}

char *format_value(const Type *type, uint64_t bits) {
  if (is_floating(type))
    return g_strdup_printf("%.*g",
                           type->size == 8   ? 17
                           : type->size == 4 ? 9
                                             : 5,
                           value_of(type, bits));
  if (type->kind == TYPE_SIGNED)
    return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)((bits ^ sign_bit(type)) - sign_bit(type)));
  if (type->kind == TYPE_UNSIGNED) return g_strdup_printf("%" G_GUINT64_FORMAT, bits);
  return g_strdup_printf("0x%0*" G_GINT64_MODIFIER "x", 2 * (int)type->size, bits);
}

char *format_tolerance(const Tolerance *tolerance) {
  if (tolerance->is_exact) return g_strdup("--exact");
  if (!tolerance->is_given)
    return g_strdup("the default, a relative error of 1e-05 for float and 1e-07 for double");
  return g_strdup_printf("--ulp=%" G_GUINT64_FORMAT " --rtol=%g --atol=%g", tolerance->ulp,
                         tolerance->rtol, tolerance->atol);
}

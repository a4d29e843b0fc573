/* Exponentials, logarithms, and what is made of them. The less common functions of floats are
 * computed in double, which makes up for their plain formulas. */
#include "emu/device/vector_math/library_series.h"

#define LN2_HIGH_FLOAT 0x1.62e43p-1F
#define LN2_LOW_FLOAT (-0x1.05c61p-29F)
#define LN2 0x1.62e42fefa39efp-1
#define LN2_LOW 0x1.abc9e3b39803fp-56
#define LN10 2.302585092994045684
#define LOG2_E 1.442695040888963407
#define TWO_BY_SQRT_PI 1.128379167095512574
#define TWO_THIRDS 0x1.5555555555555p-1
#define TWO_THIRDS_LOW 0x1.5555555555555p-55
#define SQRT_HALF 0.707106781186547524

SERIES(float, exp_series_float, fmaf, 1 / factorial(n))
SERIES(double, exp_series, fma, 1 / factorial(n))
SERIES(float, atanh_series_float, fmaf, 2.0 / (2 * n + 1))
SERIES(double, atanh_series, fma, 2.0 / (2 * n + 1))
SERIES(float, erf_series, fmaf, TWO_BY_SQRT_PI / (factorial(n) * (2 * n + 1)))

/* These keep a NaN. */
HELPER float clamp_float(float x, float least, float most) {
  x = pick(x < least, least, x);
  return pick(x > most, most, x);
}
HELPER double clamp(double x, double least, double most) {
  x = pick_double(x < least, least, x);
  return pick_double(x > most, most, x);
}

/* ---- Exponentials ---- */

HELPER float power_of_two_float(uint32_t exponent) { return float_of((exponent + 127) << 23); }
HELPER double power_of_two(uint64_t exponent) { return double_of((exponent + 1023) << 52); }

/* e^rest * 2^k, where `rounded` is k + ROUNDER_FLOAT. Two steps reach subnormals and infinity. */
HELPER float scaled_exp(float rest, float rounded) {
  int32_t k = (int32_t)(float_bits(rounded) - float_bits(ROUNDER_FLOAT)), half = k >> 1;
  return exp_series_float(rest, 0, 7) * power_of_two_float(half) * power_of_two_float(k - half);
}

HELPER float minus_ln2_times(float x, float k) {
  return fmaf(k, -LN2_LOW_FLOAT, fmaf(k, -LN2_HIGH_FLOAT, x));
}

float LIBRARY(expf)(float x) {
  x = clamp_float(x, -105, 89);
  float rounded = fmaf(x, (float)LOG2_E, ROUNDER_FLOAT);
  return scaled_exp(minus_ln2_times(x, rounded - ROUNDER_FLOAT), rounded);
}

float LIBRARY(exp2f)(float x) {
  x = clamp_float(x, -152, 129);
  float rounded = x + ROUNDER_FLOAT;
  return scaled_exp((x - (rounded - ROUNDER_FLOAT)) * (float)LN2, rounded);
}

/* 2^x, precise enough that rounding it to float nearly always gives the nearest. */
HELPER double wide_exp2(double x) {
  x = clamp(x, -200, 200);
  double rounded = x + ROUNDER, rest = (x - (rounded - ROUNDER)) * LN2;
  return exp_series(rest, 0, 9) * power_of_two(double_bits(rounded));
}

float LIBRARY(exp10f)(float x) { return (float)wide_exp2(x * (LN10 * LOG2_E)); }

/* x * 2^k, where `rounded` is k + ROUNDER. */
HELPER double times_power_of_two(double x, double rounded) {
  double half = fma(rounded - ROUNDER, 0.5, ROUNDER), other_half = rounded - half + ROUNDER;
  return x * power_of_two(double_bits(half)) * power_of_two(double_bits(other_half));
}

double LIBRARY(exp)(double x) {
  x = clamp(x, -747, 710);
  double rounded = fma(x, LOG2_E, ROUNDER), k = rounded - ROUNDER;
  return times_power_of_two(exp_series(fma(k, -LN2_LOW, fma(k, -LN2, x)), 0, 13), rounded);
}

float LIBRARY(tanhf)(float x) {
  float twice = 2 * clamp_float(fabsf(x), 0, 10);
  float rounded = fmaf(twice, (float)LOG2_E, ROUNDER_FLOAT);
  float rest = minus_ln2_times(twice, rounded - ROUNDER_FLOAT);
  float scale = power_of_two_float(float_bits(rounded));
  float less_one = fmaf(fmaf(rest * rest, exp_series_float(rest, 2, 8), rest), scale, scale - 1);
  return copysignf(less_one / (less_one + 2), x);
}

HELPER double wide_expm1(float x) {
  double power = clamp(x * LOG2_E, -200, 200), rounded = power + ROUNDER;
  double rest = (power - (rounded - ROUNDER)) * LN2, scale = power_of_two(double_bits(rounded));
  return fma(rest * exp_series(rest, 1, 9), scale, scale - 1);
}

float LIBRARY(expm1f)(float x) { return copysignf((float)wide_expm1(x), x); }

float LIBRARY(sinhf)(float x) {
  double less_one = wide_expm1(fabsf(x));
  return copysignf((float)((less_one + less_one / (less_one + 1)) / 2), x);
}

float LIBRARY(coshf)(float x) {
  double power = wide_exp2(x * LOG2_E);
  return (float)((power + 1 / power) / 2);
}

float LIBRARY(ldexpf)(float x, int32_t exponent) {
  exponent = __builtin_elementwise_max(__builtin_elementwise_min(exponent, 300), -300);
  return (float)(x * power_of_two(exponent));
}
float LIBRARY(scalbnf)(float x, int32_t exponent) { return LIBRARY(ldexpf)(x, exponent); }

/* ---- The error function ---- */

/* For x >= 0. The polynomial is the Chebyshev interpolant of (x + 3) e^(x^2) erfc(x) in
 * t = (x - 3) / (x + 3), up to x = 10.25, where floats end. It is off by at most 1.2e-10. */
HELPER double wide_erfc(double x) {
  static const double terms[] = {1.074006907091,      -0.8833944533082,  0.5902283576001,
                                 -0.3104672453888,    0.1195277386769,   -0.02682759410637,
                                 -0.001212309175662,  0.003036957930428, -0.0005470990389426,
                                 -0.0002864507221505, 9.811321540546e-5, 4.049407680098e-5};
  x = clamp(x, 0, 11);
  double reciprocal = 1 / (x + 3), t = (x - 3) * reciprocal, sum = terms[11];
  UNROLLED for (int i = 10; i >= 0; i--) sum = fma(sum, t, terms[i]);
  return sum * reciprocal * wide_exp2(x * x * -LOG2_E);
}

HELPER double signed_erfc(double x) {
  double tail = wide_erfc(fabs(x));
  return pick_double(x < 0, 2 - tail, tail);
}

float LIBRARY(erfcf)(float x) { return (float)signed_erfc(x); }
float LIBRARY(__cuemu_normcdff)(float x) { return (float)(signed_erfc(x * -SQRT_HALF) / 2); }

float LIBRARY(erff)(float x) {
  float small = fmaf(x * erf_series(-x * x, 1, 3), -x * x, x * (float)TWO_BY_SQRT_PI);
  return copysignf(pick(fabsf(x) < 0.125F, small, (float)(1 - wide_erfc(fabsf(x)))), x);
}

/* ---- Logarithms ---- */

/* For a positive x = m * 2^exponent with m near 1, log m = 2 atanh((m - 1) / (m + 1)). */
HELPER float log_of_mantissa_float(float x, float *exponent) {
  bool subnormal = x < 0x1p-126F;
  uint32_t bits = float_bits(x * pick(subnormal, 0x1p24F, 1));
  int32_t k = (int32_t)(bits - float_bits((float)SQRT_HALF)) >> 23;
  float f = float_of(bits - ((uint32_t)k << 23)) - 1, s = f / (2 + f), square = s * s;
  *exponent = (float)k - pick(subnormal, 24, 0);
  return fmaf(s, fmaf(square, atanh_series_float(square, 1, 4), -f), f);
}

HELPER double mantissa_less_one(double normal, double *exponent) {
  uint64_t biased = (double_bits(normal) + double_bits(1) - double_bits(SQRT_HALF)) >> 52;
  *exponent = double_of(double_bits(ROUNDER) | biased) - (ROUNDER + 1023);
  return double_of(double_bits(normal) - ((biased - 1023) << 52)) - 1;
}

HELPER double log_of_mantissa(double normal, int terms, double *exponent) {
  double f = mantissa_less_one(normal, exponent), s = f / (2 + f), square = s * s;
  return fma(s, fma(square, atanh_series(square, 1, terms), -f), f);
}

HELPER float with_log_limits(float x, float ordinary) {
  return pick(x > 0, pick(x == INFINITY, x, ordinary), pick(x == 0, -INFINITY, FLOAT_NAN));
}

float LIBRARY(logf)(float x) {
  float k, rest = log_of_mantissa_float(x, &k);
  return with_log_limits(x, fmaf(k, LN2_HIGH_FLOAT, fmaf(k, LN2_LOW_FLOAT, rest)));
}

float LIBRARY(log2f)(float x) {
  float k, rest = log_of_mantissa_float(x, &k);
  return with_log_limits(x, fmaf(rest, (float)LOG2_E, k));
}

/* Of a positive, finite x. */
HELPER double wide_log2(double x) {
  double k, rest = log_of_mantissa(x, 6, &k);
  return fma(rest, LOG2_E, k);
}

float LIBRARY(log10f)(float x) { return with_log_limits(x, (float)(wide_log2(x) * (LN2 / LN10))); }

/* Of a finite x above -1. */
HELPER double wide_log1p(double x) {
  return pick_double(fabs(x) < 0x1p-18, fma(x * -0.5, x, x), wide_log2(1 + x) * LN2);
}

float LIBRARY(log1pf)(float x) { return with_log_limits(1 + x, (float)wide_log1p(x)); }

float LIBRARY(asinhf)(float x) {
  double size = fabsf(x), square = size * size;
  float result = (float)wide_log1p(size + square / (1 + ROOT(1 + square)));
  return pick(size < INFINITY, copysignf(result, x), x);
}

float LIBRARY(acoshf)(float x) {
  double excess = x - 1.0;
  float result = (float)wide_log1p(excess + ROOT(excess * (excess + 2)));
  return pick(x >= 1, pick(x < INFINITY, result, x), FLOAT_NAN);
}

float LIBRARY(atanhf)(float x) {
  double size = fabsf(x);
  float result = (float)(wide_log1p(2 * size / (1 - size)) / 2);
  return copysignf(pick(size < 1, result, pick(size == 1, INFINITY, FLOAT_NAN)), x);
}

double LIBRARY(log)(double x) {
  bool subnormal = x < 0x1p-1022;
  double k, rest = log_of_mantissa(x * pick_double(subnormal, 0x1p54, 1), 10, &k);
  k -= pick_double(subnormal, 54, 0);
  return pick_double(x > 0, pick_double(x == INFINITY, x, fma(k, LN2, fma(k, LN2_LOW, rest))),
                     pick_double(x == 0, -INFINITY, pick_double(x < 0, -NAN, x)));
}

float LIBRARY(powf)(float x, float y) {
  float base = fabsf(x);
  bool finite = base < INFINITY, whole = rintf(y) == y, odd = whole & (rintf(y / 2) != y / 2);
  double log = pick_double((base > 0) & finite, wide_log2(base), pick(base == 0, -INFINITY, base));
  float power = pick(base == 1, 1, (float)wide_exp2(log * y));
  power = copysignf(power, pick(odd, x, 1));
  return pick(y == 0, 1, pick((x < 0) & finite & !whole, FLOAT_NAN, power));
}

/* A number with twice a double's digits. */
typedef struct {
  double high, low;
} Pair;

/* `large` is not the smaller one, or it is 0. */
HELPER Pair exact_sum(double large, double small) {
  double sum = large + small;
  return (Pair){sum, large - sum + small};
}

HELPER Pair pair_times(Pair x, double y) {
  double product = x.high * y;
  return (Pair){product, fma(x.low, y, fma(x.high, y, -product))};
}

/* To about 64 bits, since pow multiplies its error by up to 745. `x` is positive and finite. */
HELPER Pair precise_log(double x) {
  bool subnormal = x < 0x1p-1022;
  double k, f = mantissa_less_one(x * pick_double(subnormal, 0x1p54, 1), &k);
  Pair divisor = exact_sum(2, f);
  double inverse = 1 / divisor.high, s = f * inverse, square = s * s;
  double lost = fma(-s, divisor.low, fma(-s, divisor.high, f)) * inverse;
  Pair term = pair_times(pair_times(pair_times((Pair){TWO_THIRDS, TWO_THIRDS_LOW}, s), s), s);
  Pair whole = pair_times((Pair){LN2, LN2_LOW}, k - pick_double(subnormal, 54, 0));
  Pair head = exact_sum(2 * s, term.high), sum = exact_sum(whole.high, head.high);
  double small =
      fma(2 * lost, fma(square, 1 + square, 1), term.low + head.low + whole.low + sum.low);
  return exact_sum(sum.high, fma(s * square * square, atanh_series(square, 2, 12), small));
}

/* Before its last rounding it is off by well under half an ULP, so exact powers come out exact. */
HELPER double precise_exp(Pair x) {
  double high = clamp(x.high, -747, 710), low = pick_double(high == x.high, x.low, 0);
  double rounded = fma(high, LOG2_E, ROUNDER), k = rounded - ROUNDER;
  Pair rest = exact_sum(fma(k, -LN2, high), fma(k, -LN2_LOW, low)), head = exact_sum(1, rest.high);
  double tail =
      fma(rest.high * rest.high, exp_series(rest.high, 2, 14), fma(rest.low, head.high, head.low));
  return times_power_of_two(head.high + tail, rounded);
}

double LIBRARY(pow)(double x, double y) {
  double base = fabs(x);
  bool finite = base < INFINITY, whole = rint(y) == y, odd = whole & (rint(y / 2) != y / 2);
  Pair log = precise_log(base);
  log.high = pick_double((base > 0) & finite, log.high, pick_double(base == 0, -INFINITY, base));
  double power = pick_double(base == 1, 1, precise_exp(pair_times(log, y)));
  power = copysign(power, pick_double(odd, x, 1));
  power = pick_double((x < 0) & finite & !whole, -NAN, power);
  return pick_double((y == 0) | (x == 1), 1, pick_double((x != x) | (y != y), x + y, power));
}

/* ---- Roots, extremes and the fast forms ---- */

float LIBRARY(__frsqrt_rn)(float x) { return (float)(1 / ROOT((double)x)); }

float LIBRARY(cbrtf)(float x) {
  float size = fabsf(x), root = (float)wide_exp2(wide_log2(size) * (1.0 / 3));
  return pick((size > 0) & (size < INFINITY), copysignf(root, x), x);
}

float LIBRARY(hypotf)(float x, float y) {
  float length = (float)ROOT(fma(x, x, (double)y * y));
  return pick((fabsf(x) == INFINITY) | (fabsf(y) == INFINITY), INFINITY, length);
}

/* A GPU holds -0 to be less than +0. */
#define EXTREMES(T, least, most, choose, bits, of)                                                 \
  T LIBRARY(least)(T a, T b) {                                                                     \
    return of(bits(choose((a < b) | (b != b), a, b)) | bits(choose(a == b, a, 0)));                \
  }                                                                                                \
  T LIBRARY(most)(T a, T b) {                                                                      \
    return of(bits(choose((a > b) | (b != b), a, b)) & bits(choose(a == b, a, of(-1))));           \
  }
EXTREMES(float, fminf, fmaxf, pick, float_bits, float_of)
EXTREMES(double, fmin, fmax, pick_double, double_bits, double_of)

float LIBRARY(__saturatef)(float x) { return pick(x > 0, pick(x < 1, x, 1), 0); }

/* As on a GPU, the fast forms go through base 2, and lose the digits that this costs. */
float LIBRARY(__expf)(float x) { return LIBRARY(exp2f)(x * (float)LOG2_E); }
float LIBRARY(__exp10f)(float x) { return LIBRARY(exp2f)(x * (float)(LN10 * LOG2_E)); }
float LIBRARY(__log2f)(float x) { return LIBRARY(log2f)(x); }
float LIBRARY(__logf)(float x) { return LIBRARY(log2f)(x) * (float)LN2; }
float LIBRARY(__log10f)(float x) { return LIBRARY(log2f)(x) * (float)(LN2 / LN10); }
float LIBRARY(__tanhf)(float x) { return LIBRARY(tanhf)(x); }
float LIBRARY(__powf)(float x, float y) { return LIBRARY(exp2f)(y * LIBRARY(log2f)(x)); }

float LIBRARY(__cuemu_fast_divisor)(float y) {
  return pick(fabsf(y) > 0x1p126F, copysignf(INFINITY, y), y);
}
float LIBRARY(__fdividef)(float x, float y) { return x / LIBRARY(__cuemu_fast_divisor)(y); }
float LIBRARY(__cuemu_flush)(float x) { return pick(fabsf(x) < 0x1p-126F, copysignf(0, x), x); }

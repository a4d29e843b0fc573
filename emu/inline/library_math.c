/* The common math functions. Each reduces its argument and sums a Taylor series. */
#include "emu/inline/library.h"

#define LN2_HIGH_FLOAT 0x1.62e43p-1F
#define LN2_LOW_FLOAT (-0x1.05c61p-29F)
#define LN2 0x1.62e42fefa39efp-1
#define LN2_LOW 0x1.abc9e3b39803fp-56
#define LN10 2.302585092994045684
#define LOG2_E 1.442695040888963407
#define HALF_PI 1.570796326794896619
#define SQRT_HALF 0.707106781186547524

/* Adding one of these rounds a small number to an integer, which is left in the lowest bits. */
#define ROUNDER_FLOAT 0x1.8p23F
#define ROUNDER 0x1.8p52

HELPER double factorial(int n) {
  double product = 1;
  UNROLLED for (int i = 2; i <= n; i++) product *= i;
  return product;
}

/* The sum of `coefficient` * x^(n - first), for n from `first` to `last`. */
#define SERIES(T, name, fused, coefficient)                                                        \
  HELPER T name(T x, int first, int last) {                                                        \
    int n = last;                                                                                  \
    T sum = (T)(coefficient);                                                                      \
    UNROLLED for (n--; n >= first; n--) sum = fused(sum, x, (T)(coefficient));                     \
    return sum;                                                                                    \
  }
SERIES(float, exp_series_float, fmaf, 1 / factorial(n))
SERIES(double, exp_series, fma, 1 / factorial(n))
SERIES(float, atanh_series_float, fmaf, 2.0 / (2 * n + 1))
SERIES(double, atanh_series, fma, 2.0 / (2 * n + 1))
SERIES(float, sine_series, fmaf, 1 / factorial(2 * n + 1))
SERIES(float, cosine_series, fmaf, 1 / factorial(2 * n))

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
HELPER float wide_exp2(double x) {
  x = clamp(x, -200, 200);
  double rounded = x + ROUNDER, rest = (x - (rounded - ROUNDER)) * LN2;
  return (float)(exp_series(rest, 0, 9) * power_of_two(double_bits(rounded)));
}

float LIBRARY(exp10f)(float x) { return wide_exp2(x * (LN10 * LOG2_E)); }

double LIBRARY(exp)(double x) {
  x = clamp(x, -747, 710);
  double rounded = fma(x, LOG2_E, ROUNDER), k = rounded - ROUNDER;
  double half = fma(k, 0.5, ROUNDER), other_half = rounded - half + ROUNDER;
  return exp_series(fma(k, -LN2_LOW, fma(k, -LN2, x)), 0, 13) * power_of_two(double_bits(half)) *
         power_of_two(double_bits(other_half));
}

float LIBRARY(tanhf)(float x) {
  float twice = 2 * clamp_float(fabsf(x), 0, 10);
  float rounded = fmaf(twice, (float)LOG2_E, ROUNDER_FLOAT);
  float rest = minus_ln2_times(twice, rounded - ROUNDER_FLOAT);
  float scale = power_of_two_float(float_bits(rounded));
  float less_one = fmaf(fmaf(rest * rest, exp_series_float(rest, 2, 8), rest), scale, scale - 1);
  return copysignf(less_one / (less_one + 2), x);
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

HELPER double log_of_mantissa(double normal, int terms, double *exponent) {
  uint64_t biased = (double_bits(normal) + double_bits(1) - double_bits(SQRT_HALF)) >> 52;
  double f = double_of(double_bits(normal) - ((biased - 1023) << 52)) - 1;
  double s = f / (2 + f), square = s * s;
  *exponent = double_of(double_bits(ROUNDER) | biased) - (ROUNDER + 1023);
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
HELPER double wide_log2(float x) {
  double k, rest = log_of_mantissa(x, 6, &k);
  return fma(rest, LOG2_E, k);
}

float LIBRARY(log10f)(float x) { return with_log_limits(x, (float)(wide_log2(x) * (LN2 / LN10))); }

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
  float power = pick(base == 1, 1, wide_exp2(log * y));
  power = copysignf(power, pick(odd, x, 1));
  return pick(y == 0, 1, pick((x < 0) & finite & !whole, FLOAT_NAN, power));
}

/* ---- Trigonometry ---- */

typedef struct {
  uint32_t quadrant;
  float sine, cosine; /* of the angle from that quadrant's axis */
} Angle;

/* A float of 2^(25 + n) or more is a multiple of 2^(n + 2), so the first n bits of 2/pi only add
 * whole turns, and are left out. */
HELPER Angle reduce_angle(float x) {
  static const struct {
    float from, scale;
    double high, low;
  } ranges[] = {{0x1p51F, 0x1p-26F, 0x1.727220a94fe14p-1, -0x1.505c1596447e5p-55},
                {0x1p77F, 0x1p-52F, 0x1.4a7f09d5f47d5p-2, -0x1.6447e493ad4cep-57},
                {0x1p103F, 0x1p-78F, 0x1.abe8fa9a6ee07p-1, -0x1.275a99b0ef1bfp-56}};
  double high = 0x1.45f306dc9c883p-1, low = -0x1.6b01ec5417056p-55;
  float scale = 1;
  UNROLLED for (int i = 0; i < 3; i++) {
    bool within = fabsf(x) >= ranges[i].from;
    scale = pick(within, ranges[i].scale, scale);
    high = pick_double(within, ranges[i].high, high);
    low = pick_double(within, ranges[i].low, low);
  }
  double scaled = x * scale, rounded = fma(scaled, high, ROUNDER);
  float rest = (float)(fma(scaled, low, fma(scaled, high, ROUNDER - rounded)) * HALF_PI);
  float square = -rest * rest, sine = fmaf(rest * square, sine_series(square, 1, 4), rest);
  return (Angle){(uint32_t)double_bits(rounded), pick(x == 0, x, sine),
                 cosine_series(square, 0, 5)};
}

HELPER float turned_sine(Angle angle, uint32_t quarter_turns) {
  uint32_t quadrant = angle.quadrant + quarter_turns;
  return float_of(float_bits(pick(quadrant & 1, angle.cosine, angle.sine)) ^ (quadrant & 2) << 30);
}

float LIBRARY(sinf)(float x) { return turned_sine(reduce_angle(x), 0); }
float LIBRARY(cosf)(float x) { return turned_sine(reduce_angle(x), 1); }
float LIBRARY(tanf)(float x) { return LIBRARY(sinf)(x) / LIBRARY(cosf)(x); }

/* ---- Roots, extremes and the fast forms ---- */

float LIBRARY(__frsqrt_rn)(float x) { return (float)(1 / __builtin_elementwise_sqrt((double)x)); }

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

/* The fast forms are as accurate as the others, but keep the limits of their domains. */
#define SAME_AS(name)                                                                              \
  float LIBRARY(__##name)(float x) { return LIBRARY(name)(x); }
SAME_AS(expf)
SAME_AS(exp10f)
SAME_AS(logf)
SAME_AS(log2f)
SAME_AS(log10f)
SAME_AS(sinf)
SAME_AS(cosf)
SAME_AS(tanf)
SAME_AS(tanhf)

float LIBRARY(__powf)(float x, float y) { return LIBRARY(exp2f)(y * LIBRARY(log2f)(x)); }
float LIBRARY(__fdividef)(float x, float y) {
  return x / pick(fabsf(y) > 0x1p126F, copysignf(INFINITY, y), y);
}

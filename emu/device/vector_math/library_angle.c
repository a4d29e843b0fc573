/* Trigonometry. */
#include "cuemu/special_math.h"
#include "emu/device/vector_math/library_series.h"

#define PI 3.141592653589793238
#define TAN_OF_AN_EIGHTH 0.414213562373095049 /* of a half turn */

SERIES(float, sine_series_float, fmaf, 1 / factorial(2 * n + 1))
SERIES(double, sine_series, fma, 1 / factorial(2 * n + 1))
SERIES(float, cosine_series_float, fmaf, 1 / factorial(2 * n))
SERIES(double, cosine_series, fma, 1 / factorial(2 * n))
SERIES(double, atan_series, fma, 1.0 / (2 * n + 1))

/* ---- Floats ---- */

/* Of `rest`, which is at most pi/4, plus some quarter turns. */
HELPER float turned_sine_float(float rest, uint32_t quarters) {
  float square = -rest * rest, sine = fmaf(rest * square, sine_series_float(square, 1, 4), rest);
  float result = pick(quarters & 1, cosine_series_float(square, 0, 5), copysignf(sine, rest));
  return float_of(float_bits(result) ^ (quarters & 2) << 30);
}

/* pi/2 is taken away in three parts, which is enough for this many turns. */
HELPER bool is_far_float(float x) { return fabsf(x) > 0x1p16F; }
HELPER float near_sine_float(float x, uint32_t quarters) {
  float rounded = fmaf(x, (float)(2 / PI), ROUNDER_FLOAT), k = rounded - ROUNDER_FLOAT;
  float rest = fmaf(k, 0x1.ee59dap-50F, fmaf(k, 0x1.777a5cp-25F, fmaf(k, -0x1.921fb6p0F, x)));
  return turned_sine_float(pick(k == 0, x, rest), float_bits(rounded) + quarters);
}

float LIBRARY(sinf)(float x) {
  float near = near_sine_float(x, 0);
  return is_far_float(x) ? (float)__cuemu_far_sin(x) : near;
}
float LIBRARY(cosf)(float x) {
  float near = near_sine_float(x, 1);
  return is_far_float(x) ? (float)__cuemu_far_cos(x) : near;
}
float LIBRARY(tanf)(float x) { return LIBRARY(sinf)(x) / LIBRARY(cosf)(x); }

/* The angle is in half turns. */
HELPER float sine_of_half_turns(float x, uint32_t quarters) {
  float turn = fmaf(-2, rintf(x / 2), x), rounded = fmaf(turn, 2, ROUNDER_FLOAT);
  float rest = (float)(fmaf(rounded - ROUNDER_FLOAT, -0.5F, turn) * PI);
  return turned_sine_float(rest, float_bits(rounded) + quarters);
}

float LIBRARY(__cuemu_sinpif)(float x) {
  float sine = sine_of_half_turns(x, 0);
  return pick(sine == 0, copysignf(0, x), sine);
}
float LIBRARY(__cuemu_cospif)(float x) { return sine_of_half_turns(x, 1) + 0; }

/* The fast forms cut the number of turns to a float first, as a GPU does. */
HELPER float cut_half_turns(float x) {
  const float per_radian = (float)(0.5 / PI);
  float turns = x * per_radian;
  bool too_large = fmaf(fabsf(x), per_radian, -fabsf(turns)) < 0;
  return 2 * float_of(float_bits(turns) - too_large);
}

float LIBRARY(__sinf)(float x) { return LIBRARY(__cuemu_sinpif)(cut_half_turns(x)); }
float LIBRARY(__cosf)(float x) { return LIBRARY(__cuemu_cospif)(cut_half_turns(x)); }
float LIBRARY(__tanf)(float x) { return LIBRARY(__sinf)(x) / LIBRARY(__cosf)(x); }

/* ---- Doubles ---- */

HELPER bool is_far(double x) { return fabs(x) > 0x1p30; }
/* The reduced angle is `rest` + `lost`. */
HELPER double near_sine(double x, uint64_t quarters) {
  const double high = 0x1.921fb54442d18p0, middle = 0x1.1a62633145c07p-54, low = -0x1.f1976b8p-110;
  double rounded = fma(x, 2 / PI, ROUNDER), k = rounded - ROUNDER;
  double first = fma(k, -high, x), more = k * middle, rest = first - more;
  double lost = fma(k, -low, first - rest - more - fma(k, middle, -more)), square = -rest * rest;
  double sine = rest + fma(rest * square, sine_series(square, 1, 8), lost);
  double cosine = 1 + fma(square, cosine_series(square, 1, 8), -rest * lost);
  quarters += double_bits(rounded);
  double result = pick_double(quarters & 1, cosine, pick_double(x == 0, x, sine));
  return double_of(double_bits(result) ^ (quarters & 2) << 62);
}

double LIBRARY(sin)(double x) {
  double near = near_sine(x, 0);
  return is_far(x) ? __cuemu_far_sin(x) : near;
}
double LIBRARY(cos)(double x) {
  double near = near_sine(x, 1);
  return is_far(x) ? __cuemu_far_cos(x) : near;
}

/* ---- The inverses, of floats ---- */

/* The angle of (across, up), of which neither is negative. */
HELPER double first_quadrant(double up, double across) {
  bool steep = up > across;
  double small = pick_double(steep, across, up), large = pick_double(steep, up, across);
  bool diagonal = small > large * TAN_OF_AN_EIGHTH;
  double t =
      pick_double(diagonal, small - large, small) / pick_double(diagonal, small + large, large);
  double angle = fma(t, atan_series(-t * t, 0, 10), pick_double(diagonal, PI / 4, 0));
  angle = pick_double(small == large, pick_double(large == 0, 0, PI / 4), angle);
  return pick_double(steep, PI / 2 - angle, angle);
}

HELPER float upper_half(double up, float across) {
  double angle = first_quadrant(up, fabsf(across));
  return (float)pick_double(float_bits(across) >> 31, PI - angle, angle);
}

HELPER double other_side(float x) { return ROOT(fma(x, -x, 1)); }

float LIBRARY(atan2f)(float y, float x) { return copysignf(upper_half(fabsf(y), x), y); }
float LIBRARY(atanf)(float x) { return LIBRARY(atan2f)(x, 1); }
float LIBRARY(acosf)(float x) { return upper_half(other_side(x), x); }
float LIBRARY(asinf)(float x) {
  return copysignf((float)first_quadrant(fabsf(x), other_side(x)), x);
}

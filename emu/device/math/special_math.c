/* The extra bits of long double absorb the rounding errors of these plain methods. */
#include "cuemu/special_math.h"
#include <float.h>
#include <math.h>

#define SQRT_PI (2 / M_2_SQRTPIl)

/* sin(pi * x), for x from -1/2 to 1/2. */
static double sine_of_half_turns(long double x) { return (double)sinl(M_PIl * x); }

double __cuemu_sinpi(double x) {
  double turn = remainder(x, 2), from_axis = fmin(fabs(turn), 1 - fabs(turn));
  return from_axis == 0 ? copysign(0, x) : sine_of_half_turns(copysign(from_axis, turn));
}

double __cuemu_cospi(double x) { return sine_of_half_turns(0.5L - fabs(remainder(x, 2))); }
double __cuemu_rcbrt(double x) { return (double)(1 / cbrtl(x)); }
double __cuemu_normcdf(double x) { return (double)(erfcl(-x * M_SQRT1_2l) / 2); }

double __cuemu_erfcx(double x) {
  if (x < -27) return INFINITY;
  if (!(x > 30)) {
    double square = x * x;
    return (double)(expl(square) * (1 + (long double)fma(x, x, -square)) * erfcl(x));
  }
  long double term = 1, sum = 1;
  for (int n = 1; n <= 8; n++) sum += term *= (1 - 2 * n) / (2.0L * x * x);
  return (double)(sum / (x * SQRT_PI));
}

/* The x >= 0 with erf(x) = `value` and erfc(x) = `complement`; the smaller must be exact. Halley's
 * method triples the two or three digits of Winitzki's estimate with each step. */
static double inverse_erf(double value, double complement) {
  if (!(complement > 0)) return complement == 0 ? INFINITY : NAN;
  const double shape = 0.147;
  double scale = value < 0.5 ? log1p(-value * value) : log(complement) + log(2 - complement);
  double middle = M_2_PI / shape + scale / 2;
  long double x =
      value < 1e-3 ? value * SQRT_PI / 2 : sqrt(sqrt(middle * middle - scale / shape) - middle);
  for (int step = 0; step < 8; step++) {
    long double excess = value < 0.5 ? erfl(x) - value : complement - erfcl(x);
    long double newton = excess / (M_2_SQRTPIl * expl(-x * x));
    x -= newton / (1 + x * newton);
    if (fabsl(newton) <= 1e-8 * x) break;
  }
  return (double)x;
}

double __cuemu_erfinv(double x) { return copysign(inverse_erf(fabs(x), 1 - fabs(x)), x); }
double __cuemu_erfcinv(double x) {
  return x > 1 ? -inverse_erf(x - 1, 2 - x) : inverse_erf(1 - x, x);
}
double __cuemu_normcdfinv(double x) { return (double)(0 - M_SQRT2l * __cuemu_erfcinv(2 * x)); }

/* The modified Bessel function of order 0 or 1. The terms of its series all have one sign. */
static double bessel_i(int order, double x) {
  long double half = x / 2.0L, term = order ? half : 1, sum = term;
  if (fabs(x) > 720) return (double)(term * INFINITY);
  if (isnan(x)) return x;
  for (int n = 1; fabsl(term) > LDBL_EPSILON * fabsl(sum); n++)
    sum += term *= half * half / (n * (n + order));
  return (double)sum;
}

double __cuemu_cyl_bessel_i0(double x) { return bessel_i(0, x); }
double __cuemu_cyl_bessel_i1(double x) { return bessel_i(1, x); }

float __cuemu_sinpif(float x) { return (float)__cuemu_sinpi(x); }
float __cuemu_cospif(float x) { return (float)__cuemu_cospi(x); }
float __cuemu_normcdff(float x) { return (float)__cuemu_normcdf(x); }

/* For the angles that are too large for emu/device/vector_math/library_angle.c. */
double __cuemu_far_sin(double x) { return sin(x); }
double __cuemu_far_cos(double x) { return cos(x); }

/* Device code stores these two itself, so that the checks see it. */

int __cuemu_frexp_exponent(double x) {
  int exponent;
  (void)frexp(x, &exponent);
  return exponent;
}

int __cuemu_remquo_quotient(double x, double y) {
  int quotient = 0;
  (void)remquo(x, y, &quotient);
  return quotient % 8;
}

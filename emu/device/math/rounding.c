/* Arithmetic in a stated rounding mode. Operands and results are volatile, which keeps each
 * operation between the two changes of mode. */
#include "cuemu/rounding.h"
#include <fenv.h>
#include <tgmath.h>

static const int modes[] = {[CUEMU_TO_NEAREST] = FE_TONEAREST,
                            [CUEMU_TO_ZERO] = FE_TOWARDZERO,
                            [CUEMU_UPWARD] = FE_UPWARD,
                            [CUEMU_DOWNWARD] = FE_DOWNWARD};

#define DEFINE_ROUNDED(T)                                                                          \
  T __cuemu_rounded_##T(int operation, int rounding, T a, T b, T c) {                              \
    volatile T first = a, result;                                                                  \
    fesetround(modes[rounding]);                                                                   \
    switch (operation) {                                                                           \
    case CUEMU_ADD: result = first + b; break;                                                     \
    case CUEMU_MULTIPLY: result = first * b; break;                                                \
    case CUEMU_DIVIDE: result = first / b; break;                                                  \
    case CUEMU_SQRT: result = sqrt(first); break;                                                  \
    default: result = fma(first, b, c);                                                            \
    }                                                                                              \
    fesetround(FE_TONEAREST);                                                                      \
    return result;                                                                                 \
  }
DEFINE_ROUNDED(float)
DEFINE_ROUNDED(double)

double __cuemu_convert(int conversion, int rounding, unsigned long long bits) {
  volatile union {
    unsigned long long natural;
    long long integer;
    double real;
  } from = {bits};
  volatile double result;
  fesetround(modes[rounding]);
  switch (conversion) {
  case CUEMU_SIGNED_TO_FLOAT: result = (float)from.integer; break;
  case CUEMU_UNSIGNED_TO_FLOAT: result = (float)from.natural; break;
  case CUEMU_DOUBLE_TO_FLOAT: result = (float)from.real; break;
  case CUEMU_SIGNED_TO_DOUBLE: result = (double)from.integer; break;
  default: result = (double)from.natural;
  }
  fesetround(FE_TONEAREST);
  return result;
}

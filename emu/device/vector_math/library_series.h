/* library_series.h: the math functions reduce their argument, and sum a Taylor series. */
#ifndef CUEMU_LIBRARY_SERIES_H
#define CUEMU_LIBRARY_SERIES_H
#include "emu/device/vector_math/library.h"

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

#endif

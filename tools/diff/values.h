/* values.h: numbers in their own types, and when two of them are alike. */
#ifndef CUEMU_DIFF_VALUES_H
#define CUEMU_DIFF_VALUES_H
#include "tools/recording/types.h"

/* Two floats are alike if any one of the bounds holds. With none given, the defaults do. */
typedef struct {
  bool is_given, is_exact;
  uint64_t ulp;
  double rtol, atol;
} Tolerance;

/* How far two floats are apart. NaN is infinitely far from any number. */
typedef struct {
  uint64_t ulp;
  double absolute, relative;
} Distance;

double value_of(const Type *type, uint64_t bits);
/* The value of any scalar as a double. A large integer is rounded. */
double number_of(const Type *type, uint64_t bits);
/* An integer that sorts in the same order as the value. */
uint64_t sort_key(const Type *type, uint64_t bits);
Distance distance_between(const Type *type, uint64_t a, uint64_t b);
bool is_tolerable(const Tolerance *tolerance, const Type *type, Distance distance);
double default_rtol(const Type *type);

char *format_value(const Type *type, uint64_t bits);
char *format_tolerance(const Tolerance *tolerance);

#endif

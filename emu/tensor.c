/* The loops over columns are written for the vectoriser. */
#include "emu/tensor.h"
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { KEPT_BITS = 25, LEAST_OF_HALF = -14, LEAST_OF_FLOAT = -126, FLOAT_BIAS = 127 };
/* Exponents that show in any sum of two. */
enum { OF_ZERO = -400, OF_NO_NUMBER = 1000, HIGHEST_OF_ZERO = OF_ZERO + FLOAT_BIAS };
/* Within this, a float holds every term that counts, and its scale. */
enum { ORDINARY_EXPONENT = 100 };

typedef int16_t ExponentRow[TENSOR_COLUMNS];

#define EACH_COLUMN(j) for (unsigned j = 0; j < TENSOR_COLUMNS; j++)
#define INLINED static inline __attribute__((always_inline))
#ifdef __x86_64__
#define FOR_EACH_PROCESSOR                                                                         \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

INLINED float power_of_two(int exponent) {
  uint32_t bits = (uint32_t)(exponent + FLOAT_BIAS) << 23;
  float power;
  memcpy(&power, &bits, sizeof power);
  return power;
}

/* Those of the encodings, so a subnormal has its format's least. */
INLINED void find_exponents(int16_t *restrict exponents, const float *restrict row, bool is_half) {
  int least = is_half ? LEAST_OF_HALF : LEAST_OF_FLOAT;
  EACH_COLUMN(j) {
    uint32_t bits;
    memcpy(&bits, &row[j], sizeof bits);
    int exponent = (int)(bits >> 23 & 0xff) - FLOAT_BIAS;
    exponent = exponent > FLOAT_BIAS ? OF_NO_NUMBER : exponent < least ? least : exponent;
    exponents[j] = (int16_t)(bits << 1 ? exponent : OF_ZERO);
  }
}

/* Towards zero. With `sticky` at 1, an inexact result is made odd. */
INLINED float cut(double total, uint64_t sticky) {
  const uint64_t lost = ((uint64_t)1 << 29) - 1;
  uint64_t bits;
  memcpy(&bits, &total, sizeof bits);
  bits = (bits & ~lost) | (((bits & lost) + lost) & sticky << 29);
  memcpy(&total, &bits, sizeof bits);
  return (float)total;
}

static float any_sum(TensorShape shape, const float *a, const TensorRow *b, unsigned column,
                     float c, int top) {
  double scale = ldexp(1, KEPT_BITS - (top < -OF_ZERO ? top : 0)), units = trunc(c * scale);
  for (unsigned k = 0; k < shape.depth; k++) units += trunc((double)a[k] * b[k][column] * scale);
  double total = units / scale;
  if (isnan(total)) return __builtin_nanf("0x3fffff"); /* a GPU's one NaN */
  if (fabs(total) < 0x1p-126) total = trunc(total * 0x1p149) * 0x1p-149;
  return cut(total + 0, shape.sums_are_half);
}

INLINED void add_ordinary_row(TensorShape shape, const float *restrict a,
                              const TensorRow *restrict b, float *restrict sums,
                              const int16_t *restrict tops) {
  TensorRow scales, units;
  int32_t products[TENSOR_COLUMNS] = {0};
  EACH_COLUMN(j) {
    int top = tops[j] < -ORDINARY_EXPONENT ? 0 : tops[j];
    scales[j] = power_of_two(KEPT_BITS - top), units[j] = power_of_two(top - KEPT_BITS);
  }
  for (unsigned k = 0; k < shape.depth; k++)
    EACH_COLUMN(j) products[j] += (int32_t)(a[k] * b[k][j] * scales[j]);
  uint64_t sticky = shape.sums_are_half;
  EACH_COLUMN(j) {
    sums[j] = cut((double)products[j] + (int32_t)(sums[j] * scales[j]), sticky) * units[j];
  }
}

FOR_EACH_PROCESSOR void tensor_multiply(TensorShape shape, const TensorRow *a, const TensorRow *b,
                                        TensorRow *sums) {
  ExponentRow of_b[TENSOR_DEEPEST];
  for (unsigned k = 0; k < shape.depth; k++) find_exponents(of_b[k], b[k], shape.operands_are_half);
  for (unsigned row = 0; row < shape.rows; row++) {
    ExponentRow of_a, tops;
    find_exponents(of_a, a[row], shape.operands_are_half);
    find_exponents(tops, sums[row], shape.sums_are_half);
    for (unsigned k = 0; k < shape.depth; k++) {
      EACH_COLUMN(j) {
        int16_t exponent = (int16_t)(of_a[k] + of_b[k][j]);
        tops[j] = (int16_t)(exponent > tops[j] ? exponent : tops[j]);
      }
    }
    int16_t extremes = 0;
    EACH_COLUMN(j) {
      extremes |= (int16_t)((tops[j] > ORDINARY_EXPONENT) |
                            ((tops[j] < -ORDINARY_EXPONENT) & (tops[j] > HIGHEST_OF_ZERO)));
    }
    if (!extremes)
      add_ordinary_row(shape, a[row], b, sums[row], tops);
    else
      EACH_COLUMN(j) sums[row][j] = any_sum(shape, a[row], b, j, sums[row][j], tops[j]);
  }
}

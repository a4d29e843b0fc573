/* The loops over columns are written for the vectoriser, which needs the depth to be a constant. */
#include "emu/device/matrices/tensor.h"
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
#define EACH_ROW(i) for (unsigned i = 0; i < shape.rows; i++)
#define EACH_TERM(k) _Pragma("GCC unroll 16") for (unsigned k = 0; k < shape.depth; k++)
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

typedef struct {
  ExponentRow of_a[TENSOR_MOST_ROWS], of_b[TENSOR_DEEPEST], tops[TENSOR_MOST_ROWS];
} Exponents;

/* Returns whether all are ordinary. */
INLINED bool find_tops(TensorShape shape, Exponents *restrict all) {
  ExponentRow extremes = {0};
  EACH_ROW(i) {
    EACH_COLUMN(j) {
      int16_t top = all->tops[i][j];
      EACH_TERM(k) {
        int16_t exponent = (int16_t)(all->of_a[i][k] + all->of_b[k][j]);
        top = (int16_t)(exponent > top ? exponent : top);
      }
      all->tops[i][j] = top;
      extremes[j] |= (int16_t)((top > ORDINARY_EXPONENT) |
                               ((top < -ORDINARY_EXPONENT) & (top > HIGHEST_OF_ZERO)));
    }
  }
  return memcmp(extremes, (ExponentRow){0}, sizeof extremes) == 0;
}

INLINED void add_ordinary(TensorShape shape, const TensorRow *restrict a,
                          const TensorRow *restrict b, TensorRow *restrict sums,
                          const Exponents *restrict all) {
  TensorRow scales[TENSOR_MOST_ROWS], units[TENSOR_MOST_ROWS];
  EACH_ROW(i) {
    EACH_COLUMN(j) {
      int top = all->tops[i][j] < -ORDINARY_EXPONENT ? 0 : all->tops[i][j];
      scales[i][j] = power_of_two(KEPT_BITS - top), units[i][j] = power_of_two(top - KEPT_BITS);
    }
  }
  uint64_t sticky = shape.sums_are_half;
  EACH_ROW(i) {
    EACH_COLUMN(j) {
      int32_t products = 0;
      EACH_TERM(k) products += (int32_t)(a[i][k] * b[k][j] * scales[i][j]);
      sums[i][j] =
          cut((double)products + (int32_t)(sums[i][j] * scales[i][j]), sticky) * units[i][j];
    }
  }
}

INLINED void multiply(TensorShape shape, const TensorRow *a, const TensorRow *b, TensorRow *sums) {
  Exponents all;
  for (unsigned k = 0; k < shape.depth; k++)
    find_exponents(all.of_b[k], b[k], shape.operands_are_half);
  EACH_ROW(i) {
    find_exponents(all.of_a[i], a[i], shape.operands_are_half);
    find_exponents(all.tops[i], sums[i], shape.sums_are_half);
  }
  if (find_tops(shape, &all))
    add_ordinary(shape, a, b, sums, &all);
  else
    EACH_ROW(i) EACH_COLUMN(j) sums[i][j] = any_sum(shape, a[i], b, j, sums[i][j], all.tops[i][j]);
  if (!shape.sums_are_half) return;
  /* What rounds to zero loses its sign. */
  EACH_ROW(i) EACH_COLUMN(j) sums[i][j] = fabsf(sums[i][j]) <= 0x1p-25F ? 0 : sums[i][j];
}

INLINED TensorShape with_depth(TensorShape shape, unsigned constant) {
  shape.depth = constant;
  return shape;
}

FOR_EACH_PROCESSOR void tensor_multiply(TensorShape shape, const TensorRow *a, const TensorRow *b,
                                        TensorRow *sums) {
  switch (shape.depth) {
  case 16: multiply(with_depth(shape, 16), a, b, sums); break;
  case 8: multiply(with_depth(shape, 8), a, b, sums); break;
  case 4: multiply(with_depth(shape, 4), a, b, sums); break;
  default: multiply(shape, a, b, sums);
  }
}

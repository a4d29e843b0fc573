/* tensor.h: sums of products, rounded as an H100's tensor cores round them.
 *
 * The products are exact. Each term is cut to 25 bits below the largest exponent among them, and
 * the total is cut to a float. */
#ifndef CUEMU_TENSOR_H
#define CUEMU_TENSOR_H
#include <stdbool.h>

enum { TENSOR_COLUMNS = 16, TENSOR_MOST_ROWS = 16, TENSOR_DEEPEST = 16 };

typedef float TensorRow[TENSOR_COLUMNS];

typedef struct {
  unsigned rows, depth;
  bool operands_are_half;
  bool sums_are_half; /* the results are then floats that round to the right half */
} TensorShape;

/* sums += a * b. An operand has at most 11 significant bits. */
void tensor_multiply(TensorShape shape, const TensorRow *a, const TensorRow *b, TensorRow *sums);

#endif

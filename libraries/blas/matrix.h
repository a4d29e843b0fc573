/* matrix.h: an argument of a routine, seen as the matrix that takes part in the arithmetic.
 *
 * The operand says what is stored: its axes are the rows, the columns and the batch. The other
 * members say how that is read. A vector is a matrix of one column. */
#ifndef CUEMU_BLAS_MATRIX_H
#define CUEMU_BLAS_MATRIX_H
#include "cuemu/blas/types.h"
#include "libraries/blas/number.h"
#include "libraries/common/operand.h"

enum { ROW_AXIS, COLUMN_AXIS, BATCH_AXIS };

/* What stands outside the operand's part. A triangle without its diagonal has ones there. */
typedef enum { GENERAL, SYMMETRIC, HERMITIAN, TRIANGULAR } Structure;

typedef struct {
  Operand operand;
  cudaDataType type;
  Structure structure;
  bool is_transposed, is_conjugated;
  bool is_reversed;   /* a vector with a negative increment */
  bool may_be_result; /* the routine works in place if it is given the same elements for both */
  bool may_be_on_host;
  const char *array_name; /* if set, `start` is this array of pointers, one for each of the batch */
} Matrix;

/* An argument that gives a size or a stride. */
typedef struct {
  const char *name;
  int64_t value;
} Size;

Matrix matrix_of(const char *name, const void *start, cudaDataType type, Size rows, Size columns,
                 Size ld);
Matrix vector_of(const char *name, const void *start, cudaDataType type, Size count,
                 Size increment);
Matrix element_of(const char *name, const void *start, cudaDataType type);
/* A zeroed matrix on the host. The caller frees its `operand.start`. */
Matrix matrix_new(cudaDataType type, int64_t rows, int64_t columns);
/* A new matrix that has the same values, stored plainly. */
Matrix matrix_packed(const Matrix *matrix, cudaDataType type);
void matrix_free(const Matrix *matrix);

Matrix matrix_under(Matrix matrix, cublasOperation_t operation);
/* Only one triangle of it is stored. */
Matrix matrix_folded(Matrix matrix, Structure structure, cublasFillMode_t stored);
Matrix matrix_of_batch(Matrix batch, int64_t index);

static inline int64_t matrix_rows(const Matrix *matrix) {
  return matrix->operand.axes[matrix->is_transposed].count;
}
static inline int64_t matrix_columns(const Matrix *matrix) {
  return matrix->operand.axes[!matrix->is_transposed].count;
}
#define EACH_ELEMENT(row, column, matrix)                                                          \
  for (int64_t column = 0; column < matrix_columns(matrix); column++)                              \
    for (int64_t row = 0; row < matrix_rows(matrix); row++)

/* Whether each column is a plain array of `type`. */
bool matrix_is_plain(const Matrix *matrix, cudaDataType type);
void *matrix_address(const Matrix *matrix, int64_t row, int64_t column);
bool matrix_stores(const Matrix *matrix, int64_t row, int64_t column);
Number matrix_get(const Matrix *matrix, int64_t row, int64_t column);
/* Only for an element that it stores. */
void matrix_set(const Matrix *matrix, int64_t row, int64_t column, Number value);
/* Whether each element of one is the same element of the other. */
bool matrices_coincide(const Matrix *a, const Matrix *b);

#endif

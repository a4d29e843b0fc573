#include "libraries/blas/tensor_cores.h"
#include "emu/device/matrices/tensor.h"
#include "libraries/blas/arithmetic.h"
#include "libraries/blas/openblas.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A row of `left` or a column of `right` is a line. Each matrix here has its lines as columns. */
static const float *line_of(const Matrix *lines, int64_t index) {
  return matrix_address(lines, 0, index);
}

static double length_of(const Matrix *lines, int64_t index) {
  const float *line = line_of(lines, index);
  double sum = 0;
  for (int64_t at = 0, count = matrix_rows(lines); at < count; at++)
    sum += (double)line[at] * line[at];
  return sqrt(sum);
}

/* How far the two ways of summing may be apart. Each step loses up to a unit of the sum so far,
 * which is at most the final sum and a random walk's excursion. This is an estimate and no bound;
 * where it falls short, a result may differ from a GPU's by one unit. */
static double uncertainty(double sum, double lengths, int64_t depth) {
  double steps = ceil((double)depth / TENSOR_DEEPEST) + 1,
         excursion = 3 * lengths / sqrt((double)depth);
  return steps * FLT_EPSILON * (fabs(sum) + excursion);
}

static bool is_in_doubt(const Job *job, int64_t row, int64_t column, double sum, double margin) {
  uint16_t low, high;
  number_store(job->result.type, &low, job_combine(job, sum - margin, row, column));
  number_store(job->result.type, &high, job_combine(job, sum + margin, row, column));
  return low != high;
}

/* Up to TENSOR_COLUMNS elements of one column of the product. */
typedef struct {
  int64_t column, rows[TENSOR_COLUMNS];
  unsigned count;
} Doubts;

static void sum_again(const Doubts *doubts, const Matrix *rows, const Matrix *columns,
                      bool are_halves, const Matrix *product) {
  _Alignas(64) TensorRow a = {0}, b[TENSOR_DEEPEST] = {0}, sums = {0};
  const float *shared = line_of(columns, doubts->column), *lines[TENSOR_COLUMNS];
  for (unsigned i = 0; i < doubts->count; i++) lines[i] = line_of(rows, doubts->rows[i]);
  for (int64_t done = 0, depth = matrix_rows(rows); done < depth; done += TENSOR_DEEPEST) {
    for (int64_t k = 0; k < TENSOR_DEEPEST; k++) {
      bool is_within = done + k < depth;
      a[k] = is_within ? shared[done + k] : 0;
      for (unsigned i = 0; i < doubts->count; i++) b[k][i] = is_within ? lines[i][done + k] : 0;
    }
    tensor_multiply((TensorShape){1, TENSOR_DEEPEST, are_halves, false}, (const TensorRow *)&a,
                    (const TensorRow *)b, &sums);
  }
  for (unsigned i = 0; i < doubts->count; i++)
    matrix_set(product, doubts->rows[i], doubts->column, sums[i]);
}

Matrix tensor_core_product(const Job *job) {
  Matrix transposed = matrix_under(job->left, CUBLAS_OP_T),
         rows = matrix_packed(&transposed, CUDA_R_32F),
         columns = matrix_packed(&job->right, CUDA_R_32F), left = matrix_under(rows, CUBLAS_OP_T),
         product = matrix_product(&left, &columns, CUDA_R_32F);
  int64_t height = matrix_rows(&product), depth = matrix_rows(&rows);
  double *lengths = emu_alloc(height * sizeof *lengths);
  for (int64_t row = 0; row < height; row++) lengths[row] = length_of(&rows, row);
  for (Doubts doubts = {0}; depth && doubts.column < matrix_columns(&product); doubts.column++) {
    const float *sums = line_of(&product, doubts.column);
    double length = length_of(&columns, doubts.column);
    for (int64_t row = 0; row < height; row++) {
      if (is_in_doubt(job, row, doubts.column, sums[row],
                      uncertainty(sums[row], length * lengths[row], depth)))
        doubts.rows[doubts.count++] = row;
      if (!doubts.count || (doubts.count < TENSOR_COLUMNS && row + 1 < height)) continue;
      sum_again(&doubts, &rows, &columns, job->left.type == CUDA_R_16F, &product);
      doubts.count = 0;
    }
  }
  free(lengths);
  matrix_free(&rows);
  matrix_free(&columns);
  return product;
}

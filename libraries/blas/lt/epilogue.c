#include "libraries/blas/lt/epilogue.h"
#include "libraries/blas/arithmetic.h"
#include <math.h>

/* cuBLASLt's GELU is the approximation by tanh. */
#define GELU_SCALE (M_2_SQRTPI * M_SQRT1_2)
#define GELU_CUBIC 0.044715

static double gelu_tanh(double x) { return tanh(GELU_SCALE * (x + GELU_CUBIC * x * x * x)); }
static double gelu(double x) { return x / 2 * (1 + gelu_tanh(x)); }

static double gelu_slope(double x) {
  double t = gelu_tanh(x);
  return (1 + t) / 2 + x / 2 * (1 - t * t) * GELU_SCALE * (1 + 3 * GELU_CUBIC * x * x);
}

static Number finish(const Job *job, Number sum, int64_t row, int64_t column) {
  if (job->epilogue & EPILOGUE_BIAS) sum += matrix_get(&job->bias, row, 0);
  if (job->aux.operand.use & OPERAND_WRITTEN) matrix_set(&job->aux, row, column, sum);
  double x = real_part(sum);
  if (job->epilogue & EPILOGUE_RELU) return x < 0 ? 0 : x;
  if (job->epilogue & EPILOGUE_GELU) return gelu(x);
  if (job->epilogue & EPILOGUE_GELU_GRADIENT)
    return x * gelu_slope(real_part(matrix_get(&job->aux, row, column)));
  return sum;
}

static void sum_rows(const Matrix *sums, Matrix matrix) {
  for (int64_t row = 0; row < matrix_rows(&matrix); row++) {
    Number sum = 0;
    for (int64_t column = 0; column < matrix_columns(&matrix); column++)
      sum += matrix_get(&matrix, row, column);
    matrix_set(sums, row, 0, sum);
  }
}

void compute_with_epilogue(const Job *job) {
  Matrix product = job_product(job);
  EACH_ELEMENT(row, column, &product) {
    Number sum = job_combine(job, matrix_get(&product, row, column), row, column);
    matrix_set(&job->result, row, column, finish(job, sum, row, column));
  }
  if (job->epilogue & EPILOGUE_SUM_OF_A) sum_rows(&job->bias, job->left);
  if (job->epilogue & EPILOGUE_SUM_OF_B)
    sum_rows(&job->bias, matrix_under(job->right, CUBLAS_OP_T));
  matrix_free(&product);
}

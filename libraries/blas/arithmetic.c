#include "libraries/blas/arithmetic.h"
#include "libraries/blas/openblas.h"
#include "libraries/blas/tensor_cores.h"

Number job_combine(const Job *job, Number term, int64_t row, int64_t column) {
  Number sum = number_times(job->alpha.value, term);
  if (!job->addend.operand.use) return sum;
  return sum + number_times(job->beta.value, matrix_get(&job->addend, row, column));
}

/* The same arithmetic as job_combine's, for the common case. It is many times quicker. */
#define STORE_PLAIN_SUM(name, Real, code)                                                          \
  static bool name(const Job *job, const Matrix *terms) {                                          \
    bool adds = job->addend.operand.use;                                                           \
    if (!terms->operand.use || !matrix_is_plain(terms, code) ||                                    \
        !matrix_is_plain(&job->result, code) || (adds && !matrix_is_plain(&job->addend, code)))    \
      return false;                                                                                \
    double alpha = real_part(job->alpha.value), beta = real_part(job->beta.value);                 \
    for (int64_t column = 0, rows = matrix_rows(terms); column < matrix_columns(terms);            \
         column++) {                                                                               \
      const Real *x = matrix_address(terms, 0, column),                                            \
                 *y = adds ? matrix_address(&job->addend, 0, column) : NULL;                       \
      Real *sum = matrix_address(&job->result, 0, column);                                         \
      for (int64_t row = 0; row < rows; row++)                                                     \
        sum[row] = (Real)(y ? alpha * x[row] + beta * y[row] : alpha * x[row]);                    \
    }                                                                                              \
    return true;                                                                                   \
  }
STORE_PLAIN_SUM(store_floats, float, CUDA_R_32F)
STORE_PLAIN_SUM(store_doubles, double, CUDA_R_64F)

static void store_sum(const Job *job, const Matrix *terms) {
  const Matrix *result = &job->result;
  if (store_floats(job, terms) || store_doubles(job, terms)) return;
  EACH_ELEMENT(row, column, result) {
    if (!matrix_stores(result, row, column)) continue;
    Number term = terms->operand.use ? matrix_get(terms, row, column) : 0;
    matrix_set(result, row, column, job_combine(job, term, row, column));
  }
}

void compute_sum(const Job *job) { store_sum(job, &job->left); }

Matrix job_product(const Job *job) {
  cudaDataType type = working_type(job->result.type);
  if (job->left.operand.use && type_size(job->result.type) == 2) return tensor_core_product(job);
  if (job->left.operand.use) return matrix_product(&job->left, &job->right, type);
  return matrix_new(type, matrix_rows(&job->result), matrix_columns(&job->result));
}

void compute_product(const Job *job) {
  Matrix product = job_product(job);
  store_sum(job, &product);
  matrix_free(&product);
}

void compute_mirrored_product(const Job *job) {
  const Matrix *result = &job->result;
  Matrix product = job_product(job);
  EACH_ELEMENT(row, column, result) {
    if (!matrix_stores(result, row, column)) continue;
    Number image = number_times(job->alpha.value, matrix_get(&product, column, row)),
           own = job_combine(job, matrix_get(&product, row, column), row, column);
    matrix_set(result, row, column,
               own + (result->structure == HERMITIAN ? conjugate(image) : image));
  }
  matrix_free(&product);
}

void compute_solution(const Job *job) {
  Matrix solution = {0};
  if (job->left.operand.use)
    solution = matrix_solution(&job->left, job->side, &job->right, job->result.type);
  store_sum(job, &solution);
  matrix_free(&solution);
}

#include "libraries/blas/openblas.h"
#include "base/util.h"
#include <cblas.h>
#include <limits.h>

__attribute__((weak)) int blas_thread_shutdown_(void);

/* OpenBLAS starts threads when it is loaded. The machine would take them for the program's own, and
 * they would spin on the cores that workers need. Results could depend on their number, too. */
__attribute__((constructor)) static void do_without_threads(void) {
  openblas_set_num_threads(1);
  if (blas_thread_shutdown_) blas_thread_shutdown_();
}

static int narrowed(int64_t size) {
  if (size > INT_MAX) emu_fail("cuemu's cuBLAS does not support a size of %lld", (long long)size);
  return (int)size;
}

/* A matrix in a form that OpenBLAS takes. */
typedef struct {
  const void *start;
  enum CBLAS_TRANSPOSE operation;
  int ld;
  Matrix packed; /* if the argument itself would not do */
} Factor;

static Factor factor_of(const Matrix *matrix, cudaDataType type) {
  const Axis *axes = matrix->operand.axes;
  if (matrix->type == type && matrix->structure == GENERAL && !matrix->is_reversed &&
      axes[ROW_AXIS].stride == 1 && axes[COLUMN_AXIS].stride >= axes[ROW_AXIS].count &&
      axes[COLUMN_AXIS].stride <= INT_MAX && matrix->is_transposed >= matrix->is_conjugated) {
    enum CBLAS_TRANSPOSE transposed = matrix->is_conjugated ? CblasConjTrans : CblasTrans;
    return (Factor){matrix->operand.start, matrix->is_transposed ? transposed : CblasNoTrans,
                    .ld = (int)axes[COLUMN_AXIS].stride};
  }
  Matrix packed = matrix_packed(matrix, type);
  return (Factor){packed.operand.start, CblasNoTrans, narrowed(matrix_rows(matrix)), packed};
}

static const float single_one[2] = {1}, single_zero[2];
static const double double_one[2] = {1}, double_zero[2];

Matrix matrix_product(const Matrix *left, const Matrix *right, cudaDataType type) {
  int m = narrowed(matrix_rows(left)), n = narrowed(matrix_columns(right)),
      k = narrowed(matrix_columns(left));
  Matrix product = matrix_new(type, m, n);
  if (!k) return product;
  Factor a = factor_of(left, type), b = factor_of(right, type);
#define GEMM(function, one, zero)                                                                  \
  function(CblasColMajor, a.operation, b.operation, m, n, k, one, a.start, a.ld, b.start, b.ld,    \
           zero, (void *)product.operand.start, m)
  switch (type) {
  case CUDA_R_32F: GEMM(cblas_sgemm, 1, 0); break;
  case CUDA_R_64F: GEMM(cblas_dgemm, 1, 0); break;
  case CUDA_C_32F: GEMM(cblas_cgemm, single_one, single_zero); break;
  default: GEMM(cblas_zgemm, double_one, double_zero);
  }
  matrix_free(&a.packed);
  matrix_free(&b.packed);
  return product;
}

Matrix matrix_solution(const Matrix *triangle, cublasSideMode_t side, const Matrix *given,
                       cudaDataType type) {
  Matrix a = matrix_packed(triangle, type), x = matrix_packed(given, type);
  int m = narrowed(matrix_rows(given)), n = narrowed(matrix_columns(given));
#define TRSM(function, one)                                                                        \
  function(CblasColMajor, side == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight,                       \
           matrix_stores(triangle, 0, 1) ? CblasUpper : CblasLower, CblasNoTrans, CblasNonUnit, m, \
           n, one, a.operand.start, (int)matrix_rows(&a), (void *)x.operand.start, m)
  switch (type) {
  case CUDA_R_32F: TRSM(cblas_strsm, 1); break;
  case CUDA_R_64F: TRSM(cblas_dtrsm, 1); break;
  case CUDA_C_32F: TRSM(cblas_ctrsm, single_one); break;
  default: TRSM(cblas_ztrsm, double_one);
  }
  matrix_free(&a);
  return x;
}

/* The routines on a matrix and vectors. */
#include "libraries/blas/arithmetic.h"
#include "libraries/blas/call.h"

static Matrix square(const BlasCall *call) {
  return matrix_folded(MATRIX(A, lda, CUBLAS_OP_N, SIZE(n), SIZE(n)), HERMITIAN, call->uplo);
}

static cublasStatus_t multiply_vector(BlasCall *call, Matrix A, Size rows, Size columns) {
  Job job = {compute_product, SCALAR(alpha, call->type), SCALAR(beta, call->type), .left = A,
             .right = VECTOR(x, columns)};
  job_accumulate(&job, VECTOR(y, rows));
  /* Unlike gemm, these do not even scale y if the matrix is empty. */
  if (columns.value <= 0) return call_check(call, &job);
  return call_submit(call, &job);
}

cublasStatus_t blas_gemv(BlasCall *call) {
  LIBRARY_REQUIRE(call->batchCount >= 0, CUBLAS_STATUS_EXECUTION_FAILED, "batchCount is negative");
  Size rows = call->trans ? SIZE(n) : SIZE(m), columns = call->trans ? SIZE(m) : SIZE(n);
  call->is_lenient = true;
  return multiply_vector(call, MATRIX(A, lda, call->trans, rows, columns), rows, columns);
}

cublasStatus_t blas_gemv_batched(BlasCall *call) {
  call->has_arrays = true;
  return blas_gemv(call);
}

/* A real matrix is Hermitian if it is symmetric, so this is hemv too. */
cublasStatus_t blas_symv(BlasCall *call) {
  return multiply_vector(call, square(call), SIZE(n), SIZE(n));
}

static cublasStatus_t add_outer_product(BlasCall *call, cublasOperation_t operation) {
  Job job = {compute_product, SCALAR(alpha, call->type), CONSTANT(1), .left = VECTOR(x, SIZE(m)),
             .right = matrix_under(VECTOR(y, SIZE(n)), operation)};
  job_accumulate(&job, MATRIX(A, lda, CUBLAS_OP_N, SIZE(m), SIZE(n)));
  return call_submit(call, &job);
}

cublasStatus_t blas_ger(BlasCall *call) { return add_outer_product(call, CUBLAS_OP_T); }
cublasStatus_t blas_gerc(BlasCall *call) { return add_outer_product(call, CUBLAS_OP_C); }

cublasStatus_t blas_her(BlasCall *call) {
  Job job = {compute_product, SCALAR(alpha, real_type(call->type)), CONSTANT(1),
             .left = VECTOR(x, SIZE(n))};
  job.right = matrix_under(job.left, CUBLAS_OP_C);
  job_accumulate(&job, square(call));
  return call_submit(call, &job);
}

cublasStatus_t blas_her2(BlasCall *call) {
  Job job = {compute_mirrored_product, SCALAR(alpha, call->type), CONSTANT(1),
             .left = VECTOR(x, SIZE(n)), .right = matrix_under(VECTOR(y, SIZE(n)), CUBLAS_OP_C)};
  job_accumulate(&job, square(call));
  return call_submit(call, &job);
}

static cublasStatus_t apply_triangle(BlasCall *call, void (*compute)(const Job *job)) {
  Job job = {compute, CONSTANT(1), .left = call_triangle(call, SIZE(n))};
  job_replace(&job, &job.right, VECTOR(x, SIZE(n)));
  return call_submit(call, &job);
}

cublasStatus_t blas_trmv(BlasCall *call) { return apply_triangle(call, compute_product); }
cublasStatus_t blas_trsv(BlasCall *call) { return apply_triangle(call, compute_solution); }

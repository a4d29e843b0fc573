/* The routines on matrices. */
#include "libraries/blas/arithmetic.h"
#include "libraries/blas/call.h"
#include "libraries/common/extent.h"

#define M_BY_N(name, ld) MATRIX(name, ld, CUBLAS_OP_N, SIZE(m), SIZE(n))

/* ---- gemm ---- */

static cublasStatus_t check_pointers(const BlasCall *call, const Job *job) {
  if (operand_is_empty(&job->result.operand) || !call->batchCount) return CUBLAS_STATUS_SUCCESS;
  REQUIRE_VALUE(call->C, "'C' is null");
  bool may_read = call->context.pointer_mode == CUBLAS_POINTER_MODE_DEVICE || !call->alpha;
  if (!call->k || (call->A && call->B)) return CUBLAS_STATUS_SUCCESS;
  REQUIRE_VALUE(!may_read && number_load(job->alpha.type, call->alpha) == 0, "'%s' is null",
                call->A ? "B" : "A");
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t blas_multiply(BlasCall *call, cudaDataType input, cudaDataType output,
                             cudaDataType scale) {
  call->type = input;
  Job job = {compute_product, SCALAR(alpha, scale), SCALAR(beta, scale),
             .left = MATRIX(A, lda, call->transa, SIZE(m), SIZE(k)),
             .right = MATRIX(B, ldb, call->transb, SIZE(k), SIZE(n))};
  call->type = output;
  job_accumulate(&job, M_BY_N(C, ldc));
  TRY(call_check(call, &job));
  TRY(check_pointers(call, &job));
  REQUIRE_SUPPORT(output != CUDA_R_32I || (call->lda | call->ldb) % 4 == 0,
                  "a product of integers needs lda and ldb to be multiples of 4");
  return call_submit(call, &job);
}

cublasStatus_t blas_gemm(BlasCall *call) {
  return blas_multiply(call, call->type, call->type, call->type);
}

cublasStatus_t blas_gemm_batched(BlasCall *call) {
  call->has_arrays = true;
  return blas_gemm(call);
}

/* ---- Element by element ---- */

cublasStatus_t blas_geam(BlasCall *call) {
  Job job = {compute_sum, SCALAR(alpha, call->type), SCALAR(beta, call->type),
             .left = MATRIX(A, lda, call->transa, SIZE(m), SIZE(n)),
             .addend = MATRIX(B, ldb, call->transb, SIZE(m), SIZE(n))};
  job.left.may_be_result = job.addend.may_be_result = true;
  job_write(&job, M_BY_N(C, ldc));
  TRY(call_check(call, &job));
  REQUIRE_VALUE(call->A != call->C || (!call->transa && call->lda == call->ldc),
                "'A' can be 'C' only if transa is CUBLAS_OP_N and lda equals ldc");
  REQUIRE_VALUE(call->B != call->C || (!call->transb && call->ldb == call->ldc),
                "'B' can be 'C' only if transb is CUBLAS_OP_N and ldb equals ldc");
  return call_submit(call, &job);
}

static void scale_by_diagonal(const Job *job) {
  EACH_ELEMENT(row, column, &job->result) {
    Number factor = matrix_get(&job->right, job->side == CUBLAS_SIDE_LEFT ? row : column, 0);
    matrix_set(&job->result, row, column,
               number_times(factor, matrix_get(&job->left, row, column)));
  }
}

static Size order_of_side(const BlasCall *call) {
  return call->side == CUBLAS_SIDE_LEFT ? SIZE(m) : SIZE(n);
}

cublasStatus_t blas_dgmm(BlasCall *call) {
  Job job = {scale_by_diagonal, CONSTANT(1), .left = M_BY_N(A, lda),
             .right = VECTOR(x, order_of_side(call)), .side = call->side};
  job.left.may_be_result = true;
  /* Without its name, the increment is not tested. It may be 0. */
  if (!call->incx) job.right.operand.axes[ROW_AXIS].stride_name = NULL;
  job_write(&job, M_BY_N(C, ldc));
  return call_submit(call, &job);
}

/* ---- Symmetric and Hermitian matrices ---- */

/* A job that multiplies B by `square`, from the call's side. */
static Job product_from_side(const BlasCall *call, Matrix square, Matrix B) {
  bool is_left = call->side == CUBLAS_SIDE_LEFT;
  return (Job){compute_product, SCALAR(alpha, call->type), .left = is_left ? square : B,
               .right = is_left ? B : square};
}

static cublasStatus_t multiply_folded(BlasCall *call, Structure structure) {
  Matrix A = MATRIX(A, lda, CUBLAS_OP_N, order_of_side(call), order_of_side(call));
  Job job = product_from_side(call, matrix_folded(A, structure, call->uplo), M_BY_N(B, ldb));
  job.beta = SCALAR(beta, call->type);
  job_accumulate(&job, M_BY_N(C, ldc));
  return call_submit(call, &job);
}

cublasStatus_t blas_symm(BlasCall *call) { return multiply_folded(call, SYMMETRIC); }
cublasStatus_t blas_hemm(BlasCall *call) { return multiply_folded(call, HERMITIAN); }

static cublasStatus_t update_rank(BlasCall *call, Structure structure, bool has_b) {
  cublasOperation_t mirror = structure == HERMITIAN ? CUBLAS_OP_C : CUBLAS_OP_T;
  cudaDataType scale = structure == HERMITIAN ? real_type(call->type) : call->type;
  /* A GPU takes either kind of transposition for the one that the structure needs. */
  cublasOperation_t operation = call->trans ? mirror : CUBLAS_OP_N;
  Job job = {has_b ? compute_mirrored_product : compute_product,
             SCALAR(alpha, has_b ? call->type : scale), SCALAR(beta, scale),
             .left = MATRIX(A, lda, operation, SIZE(n), SIZE(k))};
  job.right = matrix_under(has_b ? MATRIX(B, ldb, operation, SIZE(n), SIZE(k)) : job.left, mirror);
  job_accumulate(
      &job, matrix_folded(MATRIX(C, ldc, CUBLAS_OP_N, SIZE(n), SIZE(n)), structure, call->uplo));
  return call_submit(call, &job);
}

cublasStatus_t blas_syrk(BlasCall *call) { return update_rank(call, SYMMETRIC, false); }
cublasStatus_t blas_herk(BlasCall *call) { return update_rank(call, HERMITIAN, false); }
cublasStatus_t blas_syr2k(BlasCall *call) { return update_rank(call, SYMMETRIC, true); }
cublasStatus_t blas_her2k(BlasCall *call) { return update_rank(call, HERMITIAN, true); }

/* ---- Triangular matrices ---- */

static cublasStatus_t multiply_triangle(BlasCall *call, Matrix result) {
  Matrix B = M_BY_N(B, ldb);
  B.may_be_result = true;
  Job job = product_from_side(call, call_triangle(call, order_of_side(call)), B);
  job_write(&job, result);
  return call_submit(call, &job);
}

cublasStatus_t blas_trmm(BlasCall *call) { return multiply_triangle(call, M_BY_N(C, ldc)); }
cublasStatus_t blas_old_trmm(BlasCall *call) { return multiply_triangle(call, M_BY_N(B, ldb)); }

cublasStatus_t blas_trsm(BlasCall *call) {
  Job job = {compute_solution, SCALAR(alpha, call->type),
             .left = call_triangle(call, order_of_side(call)), .side = call->side};
  job_replace(&job, &job.right, M_BY_N(B, ldb));
  return call_submit(call, &job);
}

cublasStatus_t blas_trsm_batched(BlasCall *call) {
  call->has_arrays = true;
  return blas_trsm(call);
}

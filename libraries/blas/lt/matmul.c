/* cublasLtMatmul: D = epilogue(alpha * op(A) * op(B) + beta * C). */
#include "libraries/blas/lt/descriptors.h"
#include "libraries/blas/lt/epilogue.h"
#include "libraries/blas/mixed_types.h"
#include <string.h>

typedef struct {
  const char *name;
  const void *start;
  cublasLtMatrixLayout_t layout;
} Argument;

static cublasStatus_t take_matrix(Argument argument, cublasOperation_t operation, Matrix *matrix) {
  LtLayout layout;
  REQUIRE_VALUE(argument.layout, "the layout of '%s' is null", argument.name);
  REQUIRE_VALUE((unsigned)operation <= CUBLAS_OP_C,
                "the operation on '%s' is not a cublasOperation_t", argument.name);
  memcpy(&layout, argument.layout, sizeof layout);
  if ((unsigned)layout.order > CUBLASLT_ORDER_ROW) library_unsupported("tiled layouts in cuBLASLt");
  if (layout.plane_offset) library_unsupported("planar layouts in cuBLASLt");
  if (layout.batch_mode) library_unsupported("arrays of pointers in cuBLASLt");
  bool by_rows = layout.order == CUBLASLT_ORDER_ROW;
  Size rows = {"rows", layout.rows}, columns = {"cols", layout.columns},
       inner = by_rows ? columns : rows;
  REQUIRE_VALUE(layout.rows >= 0 && layout.columns >= 0 && layout.batch_count >= 0,
                "the layout of '%s' has a negative size", argument.name);
  REQUIRE_VALUE(layout.ld >= inner.value,
                "the layout of '%s' has ld = %lld, which is less than its %lld %s", argument.name,
                (long long)layout.ld, (long long)inner.value, by_rows ? "columns" : "rows");
  *matrix = matrix_of(argument.name, argument.start, layout.type, inner, by_rows ? rows : columns,
                      (Size){"ld", layout.ld});
  matrix->is_transposed = by_rows;
  matrix->operand.axes[BATCH_AXIS] =
      (Axis){"batch count", layout.batch_count, "batch offset", layout.batch_stride};
  *matrix = matrix_under(*matrix, operation);
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t check_shapes(const Job *job) {
  long long m = matrix_rows(&job->result), n = matrix_columns(&job->result),
            k = matrix_columns(&job->left);
  REQUIRE_VALUE(
      matrix_rows(&job->left) == m && matrix_rows(&job->right) == k &&
          matrix_columns(&job->right) == n,
      "op(A) is %lld by %lld and op(B) is %lld by %lld, which does not give the %lld by %lld of D",
      (long long)matrix_rows(&job->left), k, (long long)matrix_rows(&job->right),
      (long long)matrix_columns(&job->right), m, n);
  REQUIRE_VALUE(matrix_rows(&job->addend) == m && matrix_columns(&job->addend) == n,
                "C and D differ in shape");
  EACH_MATRIX(matrix, job) {
    REQUIRE_VALUE(!matrix->operand.use ||
                      matrix->operand.axes[BATCH_AXIS].count == job->batch_count,
                  "the layouts differ in their batch counts");
  }
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t take_bias(const LtOperation *operation, Job *job) {
  cudaDataType type =
      operation->bias_type == SAME_TYPE_AS_D ? job->result.type : operation->bias_type;
  REQUIRE_SUPPORT(type == job->result.type || type == operation->scale_type,
                  "the bias has neither the type of D nor that of alpha");
  Size length = job->epilogue & EPILOGUE_SUM_OF_B ? (Size){"n", matrix_columns(&job->result)}
                                                  : (Size){"m", matrix_rows(&job->result)};
  job->bias = vector_of("bias", operation->bias, type, length, (Size){NULL, 1});
  job->bias.operand.axes[BATCH_AXIS] =
      (Axis){"batch count", job->batch_count, "batch stride", operation->bias_stride};
  if (job->epilogue & EPILOGUE_SUMS) job->bias.operand.use = OPERAND_WRITTEN;
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t take_aux(const LtOperation *operation, Job *job) {
  Size rows = {"m", matrix_rows(&job->result)}, columns = {"n", matrix_columns(&job->result)};
  REQUIRE_SUPPORT(operation->aux_type == SAME_TYPE_AS_D || operation->aux_type == job->result.type,
                  "the auxiliary matrix does not have the type of D");
  REQUIRE_VALUE(operation->aux_ld >= rows.value,
                "the auxiliary matrix has ld = %lld, which is less than its %lld rows",
                (long long)operation->aux_ld, (long long)rows.value);
  job->aux = matrix_of("aux", operation->aux, job->result.type, rows, columns,
                       (Size){"ld", operation->aux_ld});
  job->aux.operand.axes[BATCH_AXIS] =
      (Axis){"batch count", job->batch_count, "batch stride", operation->aux_stride};
  if (job->epilogue & EPILOGUE_GELU) job->aux.operand.use = OPERAND_WRITTEN;
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t take_epilogue(const LtOperation *operation, Job *job) {
  job->epilogue = operation->epilogue;
  if (job->epilogue == CUBLASLT_EPILOGUE_DEFAULT) return CUBLAS_STATUS_SUCCESS;
  if (job->epilogue & EPILOGUE_AUX && job->epilogue & (EPILOGUE_RELU | EPILOGUE_RELU_GRADIENT))
    library_unsupported("the epilogues with a mask for ReLU");
  if (job->epilogue & EPILOGUE_SUM_OF_RESULT) library_unsupported("CUBLASLT_EPILOGUE_DGELU_BGRAD");
  REQUIRE_SUPPORT(!job->result.is_transposed, "an epilogue needs D to be stored by columns");
  job->ignores_zero_alpha = job->epilogue & EPILOGUE_SUMS;
  if (job->epilogue & (EPILOGUE_BIAS | EPILOGUE_SUMS)) TRY(take_bias(operation, job));
  return job->epilogue & (EPILOGUE_AUX | EPILOGUE_GELU_GRADIENT) ? take_aux(operation, job)
                                                                 : CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t take_types(const LtOperation *operation, const Job *job) {
  cudaDataType scale;
  if (job->result.type == CUDA_R_8I) library_unsupported("results of 8 bits in cuBLASLt");
  TRY(blas_check_types(job->left.type, job->right.type, job->result.type, operation->compute_type,
                       &scale));
  for (size_t i = 0; i < COUNT_OF(operation->scaling); i++)
    if (operation->scaling[i]) library_unsupported("scaling factors in cuBLASLt");
  REQUIRE_SUPPORT(job->addend.type == job->result.type, "C and D differ in type");
  REQUIRE_VALUE(operation->scale_type == scale, "the scale type has to be %s", type_name(scale));
  return CUBLAS_STATUS_SUCCESS;
}

/* `arguments` are A, B, C and D. The scalars are left without addresses. */
static cublasStatus_t describe(cublasLtMatmulDesc_t descriptor, const Argument *arguments,
                               LtOperation *operation, Job *job) {
  REQUIRE_GIVEN(descriptor);
  memcpy(operation, descriptor, sizeof *operation);
  if ((unsigned)operation->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE)
    library_unsupported("vectors for alpha and beta in cuBLASLt");
  REQUIRE_SUPPORT(!operation->transc && operation->fill_mode == CUBLAS_FILL_MODE_FULL,
                  "C has to be whole, and not transposed");
  *job = (Job){compute_with_epilogue,
               {"alpha", .type = operation->scale_type},
               .beta = {"beta", .type = operation->scale_type}};
  TRY(take_matrix(arguments[0], operation->transa, &job->left));
  TRY(take_matrix(arguments[1], operation->transb, &job->right));
  TRY(take_matrix(arguments[2], CUBLAS_OP_N, &job->addend));
  TRY(take_matrix(arguments[3], CUBLAS_OP_N, &job->result));
  job->result.operand.use = OPERAND_WRITTEN;
  job->addend.may_be_result = true;
  job->batch_count = job->result.operand.axes[BATCH_AXIS].count;
  TRY(check_shapes(job));
  TRY(take_types(operation, job));
  return take_epilogue(operation, job);
}

cublasStatus_t
cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
                               cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                               cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                               cublasLtMatmulPreference_t preference, int requested,
                               cublasLtMatmulHeuristicResult_t *results, int *found) {
  BLAS_BEGIN(__func__, handle);
  REQUIRE_GIVEN(found);
  *found = 0;
  REQUIRE_GIVEN(preference);
  REQUIRE_VALUE(requested > 0 && results, "there is no room for a result");
  LtOperation operation;
  Job job;
  TRY(describe(
      descriptor,
      (Argument[]){{"A", NULL, Adesc}, {"B", NULL, Bdesc}, {"C", NULL, Cdesc}, {"D", NULL, Ddesc}},
      &operation, &job));
  results[(*found)++] =
      (cublasLtMatmulHeuristicResult_t){.state = CUBLAS_STATUS_SUCCESS, .wavesCount = 1};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc,
                              const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                              const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspace_size, cudaStream_t stream) {
  LIBRARY_SCOPE(__func__);
  library_expect_work();
  (void)algo, (void)workspace, (void)workspace_size;
  TRY(blas_check_handle(handle));
  LtOperation operation;
  Job job;
  TRY(describe(descriptor,
               (Argument[]){{"A", A, Adesc}, {"B", B, Bdesc}, {"C", C, Cdesc}, {"D", D, Ddesc}},
               &operation, &job));
  REQUIRE_VALUE(!job.bias.operand.use == !operation.bias,
                "a pointer to a bias goes with an epilogue that has one, and only with such");
  REQUIRE_VALUE(!job.aux.operand.use || operation.aux,
                "the pointer to the auxiliary matrix is null");
  job.alpha.address = alpha;
  job.beta.address = beta;
  return job_submit(&job, (cublasPointerMode_t)operation.pointer_mode, stream);
}

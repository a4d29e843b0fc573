#include "libraries/blas/call.h"
#include "runtime/memory/memory.h"
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

Matrix matrix_before(const char *name, const void *start, cudaDataType type,
                     cublasOperation_t operation, Size rows, Size columns, Size ld) {
  if (operation == CUBLAS_OP_N) return matrix_of(name, start, type, rows, columns, ld);
  return matrix_under(matrix_of(name, start, type, columns, rows, ld), operation);
}

Matrix call_batch(const BlasCall *call, Matrix matrix, Size stride, const char *array_name,
                  const char *member_name) {
  matrix.may_be_on_host = call->may_use_host;
  if (call->has_arrays) {
    matrix.array_name = array_name;
    matrix.operand.name = member_name;
  } else {
    matrix.operand.axes[BATCH_AXIS] =
        (Axis){"batchCount", call->batchCount, stride.name, stride.value};
  }
  return matrix;
}

Matrix call_triangle(const BlasCall *call, Size order) {
  Matrix triangle =
      matrix_folded(MATRIX(A, lda, call->trans, order, order), TRIANGULAR, call->uplo);
  if (call->diag == CUBLAS_DIAG_UNIT)
    triangle.operand.part =
        call->uplo == CUBLAS_FILL_MODE_UPPER ? PART_ABOVE_DIAGONAL : PART_BELOW_DIAGONAL;
  return triangle;
}

/* ---- What is wrong with one argument ---- */

static bool blame(Phrase *fault, Phrase reason) {
  *fault = reason;
  return true;
}

static bool is_bad_choice(const BlasCall *call, const char *name, Phrase *fault) {
  const struct {
    const char *name, *type;
    unsigned value, last;
  } choices[] = {{"trans", "cublasOperation_t", call->trans, CUBLAS_OP_C},
                 {"transa", "cublasOperation_t", call->transa, CUBLAS_OP_C},
                 {"transb", "cublasOperation_t", call->transb, CUBLAS_OP_C},
                 {"uplo", "cublasFillMode_t", call->uplo, CUBLAS_FILL_MODE_UPPER},
                 {"side", "cublasSideMode_t", call->side, CUBLAS_SIDE_RIGHT},
                 {"diag", "cublasDiagType_t", call->diag, CUBLAS_DIAG_UNIT}};
  for (size_t i = 0; i < COUNT_OF(choices); i++)
    if (choices[i].value > choices[i].last && strcmp(name, choices[i].name) == 0)
      return blame(fault,
                   phrase_of("%s is not a %s that this routine takes", name, choices[i].type));
  cublasGemmAlgo_t algo = call->algo;
  bool is_known = (algo >= CUBLAS_GEMM_DEFAULT && algo <= CUBLAS_GEMM_ALGO23) ||
                  algo == CUBLAS_GEMM_AUTOTUNE ||
                  (algo >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algo <= CUBLAS_GEMM_ALGO15_TENSOR_OP);
  return !is_known && strcmp(name, "algo") == 0 &&
         blame(fault, phrase_of("algo is not a cublasGemmAlgo_t"));
}

static bool is_bad_size(const BlasCall *call, const char *name, Phrase *fault) {
  const Size sizes[] = {SIZE(m), SIZE(n), SIZE(k), SIZE(nrhs), SIZE(batchCount)};
  for (size_t i = 0; !call->is_lenient && i < COUNT_OF(sizes); i++)
    if (sizes[i].value < 0 && strcmp(name, sizes[i].name) == 0)
      return blame(fault,
                   phrase_of("%s is %lld, which is negative", name, (long long)sizes[i].value));
  return false;
}

static bool has_stride(const Axis *axis, const char *name) {
  return axis->stride_name && strcmp(axis->stride_name, name) == 0;
}

static bool is_bad_stride(const BlasCall *call, const Job *job, const char *name, Phrase *fault) {
  EACH_MATRIX(matrix, job) {
    const Axis *rows = &matrix->operand.axes[ROW_AXIS], *columns = rows + 1;
    if (!rows->stride && !call->is_lenient && has_stride(rows, name))
      return blame(fault, phrase_of("%s is 0", name));
    if ((columns->stride < rows->count || columns->stride < 1) && has_stride(columns, name))
      return blame(
          fault,
          phrase_of("%s is %lld, but '%s' is stored by columns, and each has %s = %lld elements",
                    name, (long long)columns->stride, matrix->operand.name, rows->count_name,
                    (long long)rows->count));
  }
  return false;
}

/* cuBLAS prints this on standard output. Most routines call themselves by their name in capitals.
 */
static void print_as_cublas_does(int position) {
  static const struct {
    const char *pattern, *rest; /* after the first letter; NULL if the routine prints nothing */
    bool is_negative;
  } oddities[] = {{"?gemv*", NULL, false},
                  {"?[sh][ye]mv*", NULL, false},
                  {"?getrs*", NULL, false},
                  {"Gemm*", "EMM_EX ", false},
                  {"?gemmBatched*", "gemmBatched", false},
                  {"?gemmStrided*", "gemmStridedBatched", false},
                  {"?syr2", "SYR2  ", false},
                  {"?her2", "HER2  ", false},
                  {"[SC]trmm", "TRMM", false},
                  {"?trsmBatched*", "BATCHED TRSM ", false},
                  {"?getrf*", "BATCHED_GETRF ", true},
                  {"?getri*", "BATCHED_GETRI ", true}};
  const char *name = api_call.name + strlen("cublas");
  Phrase shown = phrase_of("%-6.*s", (int)strcspn(name, "_"), name);
  for (char *at = shown.text; *at; at++) *at = (char)toupper(*at);
  for (size_t i = 0; i < COUNT_OF(oddities); i++) {
    if (fnmatch(oddities[i].pattern, name, 0) != 0) continue;
    if (!oddities[i].rest) return;
    shown = phrase_of("%c%s", *name, oddities[i].rest);
    if (oddities[i].is_negative) position = -position;
    break;
  }
  printf(" ** On entry to %s parameter number %d had an illegal value\n", shown.text, position);
}

int call_find_fault(const BlasCall *call, const Job *job, Phrase *fault) {
  int position = 0;
  for (const char *const *name = call->parameters; *name; name++) {
    /* A strided routine numbers its arguments as the plain one does. */
    position += strncmp(*name, "stride", strlen("stride")) != 0;
    if (is_bad_choice(call, *name, fault) || is_bad_size(call, *name, fault) ||
        is_bad_stride(call, job, *name, fault))
      return position;
  }
  return 0;
}

cublasStatus_t call_check(const BlasCall *call, const Job *job) {
  Phrase fault;
  int position = call_find_fault(call, job, &fault);
  if (!position) return CUBLAS_STATUS_SUCCESS;
  if (!call->may_use_host) print_as_cublas_does(position);
  library_fail("CUBLAS_STATUS_INVALID_VALUE", "%s", fault.text);
  memory_note_failed_call(job->result.operand.start);
  return CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t call_submit(const BlasCall *call, Job *job) {
  TRY(call_check(call, job));
  job->batch_count = call->batchCount;
  job->has_host_result |= call->may_use_host;
  return job_submit(job, call->context.pointer_mode, call->context.stream);
}

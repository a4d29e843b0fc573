#include "libraries/blas/job.h"
#include "emu/memory/arena.h"
#include "libraries/blas/host_scalars.h"
#include "libraries/common/extent.h"
#include "libraries/common/host_operand.h"
#include "libraries/common/overlap.h"

#define SCALAR_ON_HOST                                                                             \
  "the pointer mode is CUBLAS_POINTER_MODE_DEVICE; pass device memory, or set the mode to "        \
  "CUBLAS_POINTER_MODE_HOST for this call"

void job_write(Job *job, Matrix matrix) {
  job->result = matrix;
  job->result.operand.use = OPERAND_WRITTEN;
}

void job_replace(Job *job, Matrix *input, Matrix matrix) {
  job_write(job, matrix);
  *input = matrix;
  input->may_be_result = true;
}

void job_accumulate(Job *job, Matrix matrix) {
  if (job->beta.name) matrix.operand.if_unset = "its old values are read unless beta is 0";
  job_replace(job, &job->addend, matrix);
}

/* ---- On a worker ---- */

static bool load_scalars(Job *job) {
  Scalar *scalars[] = {&job->alpha, &job->beta};
  for (size_t i = 0; i < COUNT_OF(scalars); i++) {
    Scalar *scalar = scalars[i];
    if (!scalar->name) continue;
    Operand operand = {scalar->name, scalar->address, type_size(scalar->type), OPERAND_READ,
                       .if_on_host = SCALAR_ON_HOST};
    if (!operands_use(&operand, 1)) return false;
    scalar->value = number_load(scalar->type, scalar->address);
  }
  return true;
}

static bool check_pointer_arrays(const Job *job) {
  Operand arrays[JOB_MATRICES] = {0};
  EACH_MATRIX(matrix, job) {
    if (!matrix->array_name || !matrix->operand.use) continue;
    arrays[matrix - job->matrices] = (Operand){
        matrix->array_name,
        matrix->operand.start,
        sizeof(void *),
        OPERAND_READ,
        .axes = {{"batchCount", job->batch_count, NULL, 1}},
        .if_on_host = "the array of pointers has to be in device memory too; copy it there "
                      "with cudaMemcpy"};
  }
  return operands_use(arrays, JOB_MATRICES);
}

static bool check_matrices(const Job *job) {
  Operand operands[JOB_MATRICES];
  EACH_MATRIX(matrix, job) {
    Operand *operand = &operands[matrix - job->matrices];
    *operand = matrix->operand;
    if (matrix->may_be_on_host && !arena_find(operand->start)) operand->use = OPERAND_UNUSED;
    if (!operand->use || !matrix->may_be_result || !matrices_coincide(matrix, &job->result))
      continue;
    operands[0].use |= operand->use;
    operand->use = OPERAND_UNUSED;
  }
  if (!operands_use(operands, JOB_MATRICES)) return false;
  operands_check_overlap(operands, JOB_MATRICES);
  return true;
}

static void run(const void *arguments) {
  Job job = *(const Job *)arguments;
  if (!load_scalars(&job)) return;
  if (job.alpha.value == 0 && !job.ignores_zero_alpha)
    job.left.operand.use = job.right.operand.use = OPERAND_UNUSED;
  if (job.beta.value == 0) job.addend.operand.use = OPERAND_UNUSED;
  bool has_arrays = job.result.array_name;
  if (!(has_arrays ? check_pointer_arrays(&job) : check_matrices(&job))) return;
  if (has_arrays) {
    Operand member = matrix_of_batch(job.result, 0).operand;
    results_check_overlap(&member, job.result.array_name, job.result.operand.start,
                          job.batch_count);
  }
  for (int64_t index = 0; index < job.batch_count; index++) {
    Job member = job;
    EACH_MATRIX(matrix, &member) *matrix = matrix_of_batch(*matrix, index);
    if (!has_arrays || check_matrices(&member)) member.compute(&member);
  }
}

/* ---- On the host ---- */

cublasStatus_t job_deliver(Job *job, Matrix *matrix, cublasPointerMode_t mode,
                           bool tolerates_device) {
  matrix->operand.if_on_host = SCALAR_ON_HOST;
  if (mode == CUBLAS_POINTER_MODE_DEVICE) return CUBLAS_STATUS_SUCCESS;
  REQUIRE_VALUE(matrix->operand.start, "'%s' is null", matrix->operand.name);
  host_scalar_check(matrix->operand.name, matrix->operand.start, tolerates_device);
  job->has_host_result = matrix->may_be_on_host = true;
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t take_scalar(Scalar *scalar, cublasPointerMode_t mode) {
  if (!scalar->name) return CUBLAS_STATUS_SUCCESS;
  REQUIRE_VALUE(scalar->address, "'%s' is null", scalar->name);
  if (mode == CUBLAS_POINTER_MODE_DEVICE ||
      !host_scalar_check(scalar->name, scalar->address, false))
    return CUBLAS_STATUS_SUCCESS;
  host_scalar_check_type(scalar->name, scalar->address, scalar->type);
  scalar->value = number_load(scalar->type, host_input(scalar->address, type_size(scalar->type)));
  scalar->name = NULL;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t job_submit(Job *job, cublasPointerMode_t mode, cudaStream_t stream) {
  if (operand_is_empty(&job->result.operand) || !job->batch_count) return CUBLAS_STATUS_SUCCESS;
  TRY(take_scalar(&job->alpha, mode));
  TRY(take_scalar(&job->beta, mode));
  cudaError_t failure =
      (job->has_host_result ? library_run : library_submit)(stream, run, job, sizeof *job);
  if (failure == cudaErrorStreamCaptureUnsupported) return CUBLAS_STATUS_INTERNAL_ERROR;
  return failure ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

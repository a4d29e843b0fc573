/* The routines on vectors. Their arguments are never invalid: a size below 1 means no work. */
#include "libraries/blas/arithmetic.h"
#include "libraries/blas/call.h"
#include <math.h>

#define EACH_ROW(row, vector) for (int64_t row = 0; row < matrix_rows(vector); row++)

static cublasStatus_t submit(BlasCall *call, Job *job) {
  call->is_lenient = true;
  return call_submit(call, job);
}

/* A routine of one vector takes a step that is not forwards for an empty vector. */
static Matrix only_vector(const BlasCall *call) {
  return VECTOR(x, ((Size){"n", call->incx > 0 ? call->n : 0}));
}

cublasStatus_t blas_axpy_by(BlasCall *call, cudaDataType scale) {
  Job job = {compute_sum, SCALAR(alpha, scale), CONSTANT(1), .left = VECTOR(x, SIZE(n))};
  job.left.may_be_result = true;
  job_accumulate(&job, VECTOR(y, SIZE(n)));
  return submit(call, &job);
}

/* On a GPU, 0 times NaN is NaN here, so this is no way to clear memory. */
cublasStatus_t blas_scal_by(BlasCall *call, cudaDataType scale) {
  Job job = {compute_sum, SCALAR(alpha, scale), .ignores_zero_alpha = true};
  Matrix x = only_vector(call);
  x.operand.if_unset = "it is read even if alpha is 0";
  job_replace(&job, &job.left, x);
  return submit(call, &job);
}

cublasStatus_t blas_axpy(BlasCall *call) { return blas_axpy_by(call, call->type); }
cublasStatus_t blas_scal(BlasCall *call) { return blas_scal_by(call, call->type); }
cublasStatus_t blas_scal_by_real(BlasCall *call) {
  return blas_scal_by(call, real_type(call->type));
}

/* ---- Copies and rotations ---- */

static Operand in_order(const Matrix *vector) {
  Operand operand = vector->operand;
  Axis *axis = &operand.axes[ROW_AXIS];
  if (!vector->is_reversed) return operand;
  operand.start =
      (const char *)operand.start + (axis->count - 1) * axis->stride * operand.element_size;
  axis->stride = -axis->stride;
  return operand;
}

static void copy(const Job *job) { operands_copy(in_order(&job->result), in_order(&job->left)); }

cublasStatus_t blas_copy(BlasCall *call) {
  Job job = {copy, CONSTANT(1), .left = VECTOR(x, SIZE(n))};
  job_write(&job, VECTOR(y, SIZE(n)));
  job.left.may_be_result = job.left.operand.is_copied = job.result.operand.is_copied = true;
  return submit(call, &job);
}

static void swap(const Job *job) {
  EACH_ROW(row, &job->result) {
    Number x = matrix_get(&job->result, row, 0);
    matrix_set(&job->result, row, 0, matrix_get(&job->second_result, row, 0));
    matrix_set(&job->second_result, row, 0, x);
  }
}

static void rotate(const Job *job) {
  Number cosine = job->alpha.value, sine = job->beta.value;
  EACH_ROW(row, &job->result) {
    Number x = matrix_get(&job->result, row, 0), y = matrix_get(&job->second_result, row, 0);
    matrix_set(&job->result, row, 0, number_times(cosine, x) + number_times(sine, y));
    matrix_set(&job->second_result, row, 0,
               number_times(cosine, y) - number_times(conjugate(sine), x));
  }
}

static cublasStatus_t update_both(BlasCall *call, Job job) {
  job.result = VECTOR(x, SIZE(n));
  job.second_result = VECTOR(y, SIZE(n));
  job.result.operand.use = job.second_result.operand.use = OPERAND_UPDATED;
  job.second_result.may_be_result = true;
  return submit(call, &job);
}

cublasStatus_t blas_swap(BlasCall *call) { return update_both(call, (Job){.compute = swap}); }

cublasStatus_t blas_rot(BlasCall *call) {
  return update_both(
      call, (Job){rotate, SCALAR(c, real_type(call->type)), .beta = SCALAR(s, call->type)});
}

cublasStatus_t blas_rot_by_real(BlasCall *call) {
  cudaDataType real = real_type(call->type);
  return update_both(call, (Job){rotate, SCALAR(c, real), .beta = SCALAR(s, real)});
}

/* The four matrices are a, b, c and s. What replaces b is BLAS's one number for both c and s. */
static void find_rotation(const Job *job) {
  double a = real_part(matrix_get(&job->matrices[0], 0, 0)),
         b = real_part(matrix_get(&job->matrices[1], 0, 0));
  bool a_leads = fabs(a) > fabs(b);
  double r = copysign(hypot(a, b), a_leads ? a : b), c = r ? a / r : 1, s = r ? b / r : 0;
  double results[] = {r, a_leads || !r ? s : c ? 1 / c : 1, c, s};
  for (size_t i = 0; i < COUNT_OF(results); i++) matrix_set(&job->matrices[i], 0, 0, results[i]);
}

cublasStatus_t blas_rotg(BlasCall *call) {
  const char *names[] = {"a", "b", "c", "s"};
  const void *addresses[] = {call->a, call->b, call->cosine, call->sine};
  Job job = {find_rotation, CONSTANT(1), .beta = CONSTANT(1)};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    job.matrices[i] = element_of(names[i], addresses[i], call->type);
    job.matrices[i].operand.use = i < 2 ? OPERAND_UPDATED : OPERAND_WRITTEN;
    TRY(job_deliver(&job, &job.matrices[i], call->context.pointer_mode, false));
  }
  return submit(call, &job);
}

/* ---- Reductions. Sums are made in more precision than a GPU's, whose order is its own. ---- */

static void dot(const Job *job) {
  Number sum = 0;
  EACH_ROW(row, &job->left)
  sum += number_times(matrix_get(&job->left, row, 0), matrix_get(&job->right, row, 0));
  matrix_set(&job->result, 0, 0, sum);
}

static void sum_sizes(const Job *job) {
  double sum = 0;
  EACH_ROW(row, &job->left) sum += number_size(matrix_get(&job->left, row, 0));
  matrix_set(&job->result, 0, 0, sum);
}

/* A long double has room for the square of any double. */
static void norm(const Job *job) {
  long double sum = 0;
  EACH_ROW(row, &job->left) {
    Number x = matrix_get(&job->left, row, 0);
    long double real = real_part(x), imaginary = imaginary_part(x);
    sum += real * real + imaginary * imaginary;
  }
  matrix_set(&job->result, 0, 0, (double)sqrtl(sum));
}

/* Indices count from 1, and the first of equals wins. */
static void find_extreme(const Job *job, double sign) {
  int64_t found = 0;
  double best = 0;
  EACH_ROW(row, &job->left) {
    double size = sign * number_size(matrix_get(&job->left, row, 0));
    if (!found || size > best) found = row + 1, best = size;
  }
  matrix_set(&job->result, 0, 0, (double)found);
}

static void find_largest(const Job *job) { find_extreme(job, 1); }
static void find_smallest(const Job *job) { find_extreme(job, -1); }

static cublasStatus_t reduce(BlasCall *call, Job job, cudaDataType type) {
  job.alpha = CONSTANT(1);
  job_write(&job, element_of("result", call->result, type));
  TRY(job_deliver(&job, &job.result, call->context.pointer_mode, job.compute == dot));
  return submit(call, &job);
}

cublasStatus_t blas_dot(BlasCall *call) {
  return reduce(call, (Job){dot, .left = VECTOR(x, SIZE(n)), .right = VECTOR(y, SIZE(n))},
                call->type);
}

cublasStatus_t blas_dotc(BlasCall *call) {
  Job job = {dot, .left = VECTOR(x, SIZE(n)), .right = VECTOR(y, SIZE(n))};
  job.left.is_conjugated = true;
  return reduce(call, job, call->type);
}

cublasStatus_t blas_asum(BlasCall *call) {
  return reduce(call, (Job){sum_sizes, .left = only_vector(call)}, real_type(call->type));
}

cublasStatus_t blas_nrm2(BlasCall *call) {
  return reduce(call, (Job){norm, .left = only_vector(call)}, real_type(call->type));
}

cublasStatus_t blas_amax(BlasCall *call) {
  return reduce(call, (Job){find_largest, .left = only_vector(call)}, call->index_type);
}

cublasStatus_t blas_amin(BlasCall *call) {
  return reduce(call, (Job){find_smallest, .left = only_vector(call)}, call->index_type);
}

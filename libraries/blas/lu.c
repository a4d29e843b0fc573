/* LU factors of batches of small matrices. Pivots count rows from 1, and may be left out. */
#include "base/text.h"
#include "emu/memory/arena.h"
#include "emu/report/finding.h"
#include "libraries/blas/arithmetic.h"
#include "libraries/blas/call.h"
#include "libraries/blas/openblas.h"

static void swap_rows(const Matrix *matrix, int64_t first, int64_t second) {
  for (int64_t column = 0; column < matrix_columns(matrix); column++) {
    Number held = matrix_get(matrix, first, column);
    matrix_set(matrix, first, column, matrix_get(matrix, second, column));
    matrix_set(matrix, second, column, held);
  }
}

/* The first place on the diagonal that holds 0, counted from 1; or 0. */
static double first_zero(const Matrix *factors) {
  for (int64_t at = 0; at < matrix_rows(factors); at++)
    if (matrix_get(factors, at, at) == 0) return (double)at + 1;
  return 0;
}

static int64_t largest_below(const Matrix *a, int64_t step) {
  int64_t best = step;
  for (int64_t row = step + 1; row < matrix_rows(a); row++)
    if (number_size(matrix_get(a, row, step)) > number_size(matrix_get(a, best, step))) best = row;
  return best;
}

static void eliminate_below(const Matrix *a, int64_t step) {
  Number pivot = matrix_get(a, step, step);
  for (int64_t row = step + 1; pivot != 0 && row < matrix_rows(a); row++) {
    Number factor = matrix_get(a, row, step) / pivot;
    matrix_set(a, row, step, factor);
    for (int64_t column = step + 1; column < matrix_columns(a); column++)
      matrix_set(a, row, column,
                 matrix_get(a, row, column) - number_times(factor, matrix_get(a, step, column)));
  }
}

static void factorise(const Job *job) {
  const Matrix *a = &job->result;
  for (int64_t step = 0; step < matrix_rows(a); step++) {
    if (job->pivots.operand.use) {
      int64_t row = largest_below(a, step);
      swap_rows(a, step, row);
      matrix_set(&job->pivots, step, 0, (double)row + 1);
    }
    eliminate_below(a, step);
  }
  if (job->info.operand.use) matrix_set(&job->info, 0, 0, first_zero(a));
}

static void report_pivot(long long pivot, long long rows) {
  const TaskRecord *call = &current_task->record;
  Finding *finding = finding_open(KIND_GLOBAL_OOB, SEVERITY_ERROR,
                                  place_on_host(call->call_site, call, "read"), NULL, "pivots");
  if (!finding) return;
  finding->message = emu_format("%s is given a pivot outside its matrix", call->name);
  finding->places[0].label =
      emu_format("one pivot is %lld, and the rows count from 1 to %lld", pivot, rows);
  finding->help = "pass the pivots that getrfBatched wrote for these matrices";
  finding_close(finding);
}

static void permute(const Matrix *x, const Matrix *pivots, bool is_backwards) {
  int64_t rows = matrix_rows(x);
  for (int64_t step = 0; pivots->operand.use && step < rows; step++) {
    int64_t row = is_backwards ? rows - 1 - step : step,
            pivot = (int64_t)real_part(matrix_get(pivots, row, 0));
    if (pivot >= 1 && pivot <= rows)
      swap_rows(x, row, pivot - 1);
    else
      report_pivot(pivot, rows);
  }
}

/* Takes `x` over, which holds the right-hand sides. */
static void solve_for(const Job *job, Matrix x) {
  bool is_transposed = job->left.is_transposed;
  const Part parts[] = {PART_BELOW_DIAGONAL, PART_UPPER};
  if (!is_transposed) permute(&x, &job->pivots, false);
  for (int step = 0; step < 2; step++) {
    Matrix triangle = job->left;
    triangle.structure = TRIANGULAR;
    triangle.operand.part = parts[step ^ is_transposed];
    Matrix next = matrix_solution(&triangle, CUBLAS_SIDE_LEFT, &x, x.type);
    matrix_free(&x);
    x = next;
  }
  if (is_transposed) permute(&x, &job->pivots, true);
  EACH_ELEMENT(row, column, &x) matrix_set(&job->result, row, column, matrix_get(&x, row, column));
  matrix_free(&x);
}

static void solve(const Job *job) { solve_for(job, matrix_packed(&job->right, job->right.type)); }

static void invert(const Job *job) {
  int64_t order = matrix_rows(&job->left);
  Matrix identity = matrix_new(job->left.type, order, order);
  for (int64_t at = 0; at < order; at++) matrix_set(&identity, at, at, 1);
  solve_for(job, identity);
  if (job->info.operand.use) matrix_set(&job->info, 0, 0, first_zero(&job->left));
}

/* ---- The calls ---- */

/* `length` ints for each of the batch, side by side. */
static Matrix integers(const char *name, const void *start, Size length, OperandUse use) {
  Matrix vector = vector_of(name, start, CUDA_R_32I, length, (Size){NULL, 1});
  vector.operand.axes[BATCH_AXIS].stride = length.value;
  vector.operand.use = start ? use : OPERAND_UNUSED;
  return vector;
}

static Job job_with_pivots(BlasCall *call, void (*compute)(const Job *job), OperandUse use) {
  call->has_arrays = true;
  return (Job){compute, CONSTANT(1), .left = MATRIX(A, lda, call->trans, SIZE(n), SIZE(n)),
               .pivots = integers("pivots", call->pivots, SIZE(n), use)};
}

cublasStatus_t blas_getrf(BlasCall *call) {
  Job job = job_with_pivots(call, factorise, OPERAND_WRITTEN);
  job.info = integers("info", call->info, (Size){"", 1}, OPERAND_WRITTEN);
  job_replace(&job, &job.left, job.left);
  return call_submit(call, &job);
}

cublasStatus_t blas_getri(BlasCall *call) {
  Job job = job_with_pivots(call, invert, OPERAND_READ);
  job.info = integers("info", call->info, (Size){"", 1}, OPERAND_WRITTEN);
  job_write(&job, MATRIX(C, ldc, CUBLAS_OP_N, SIZE(n), SIZE(n)));
  return call_submit(call, &job);
}

/* Its `info` is on the host, and tells which argument is wrong. */
cublasStatus_t blas_getrs(BlasCall *call) {
  Job job = job_with_pivots(call, solve, OPERAND_READ);
  job_replace(&job, &job.right, MATRIX(B, ldb, CUBLAS_OP_N, SIZE(n), SIZE(nrhs)));
  REQUIRE_VALUE(call->info, "'info' is null");
  const Region *region = arena_find(call->info);
  REQUIRE_VALUE(!region || region_is_host_visible(region),
                "this routine's 'info' has to be on the host");
  *(int *)call->info = -call_find_fault(call, &job, &(Phrase){""});
  return call_submit(call, &job);
}

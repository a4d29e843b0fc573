/* job.h: a routine's work, in the one form that all routines share.
 *
 * A routine describes its arguments as the matrices of a job, and names the arithmetic. The job
 * then runs in its stream: it has the checks look at the matrices, and does the arithmetic for each
 * member of the batch. As on a GPU, `left` and `right` are not read if alpha is 0, nor `addend` if
 * beta is.
 */
#ifndef CUEMU_BLAS_JOB_H
#define CUEMU_BLAS_JOB_H
#include "libraries/blas/context.h"
#include "libraries/blas/matrix.h"

typedef struct {
  const char *name; /* NULL if it is no argument, so that `value` holds it from the start */
  const void *address;
  cudaDataType type;
  Number value;
} Scalar;

enum { JOB_MATRICES = 6 };

typedef struct Job {
  /* Is given one member of the batch. */
  void (*compute)(const struct Job *job);
  Scalar alpha, beta;
  bool ignores_zero_alpha; /* it reads `left` and `right` even then */
  union {
    struct {
      Matrix result, left, right, addend;
      union {
        Matrix second_result, info, aux;
      };
      union {
        Matrix pivots, bias;
      };
    };
    Matrix matrices[JOB_MATRICES];
  };
  int64_t batch_count;
  cublasSideMode_t side; /* of a triangle */
  unsigned epilogue;     /* of cuBLASLt */
  bool has_host_result;  /* so the call waits */
} Job;

#define EACH_MATRIX(matrix, job)                                                                   \
  for (__typeof__(&(job)->result) matrix = (job)->matrices;                                        \
       matrix < (job)->matrices + JOB_MATRICES; matrix++)

/* Makes `matrix` the result. */
void job_write(Job *job, Matrix matrix);
/* The same, and beta times its old value is added. */
void job_accumulate(Job *job, Matrix matrix);
/* The same, and its old value is `*input`. */
void job_replace(Job *job, Matrix *input, Matrix matrix);

/* Makes `matrix` a result of one element, which lies where the pointer mode says. */
cublasStatus_t job_deliver(Job *job, Matrix *matrix, cublasPointerMode_t mode,
                           bool tolerates_device);
/* Reads the scalars now if they are on the host. Does nothing if the result is empty. */
cublasStatus_t job_submit(Job *job, cublasPointerMode_t mode, cudaStream_t stream);

#endif

/* call.h: one call of a routine of cuemu/blas/routines.def, through any of the interfaces. */
#ifndef CUEMU_BLAS_CALL_H
#define CUEMU_BLAS_CALL_H
#include "emu/memory/object.h"
#include "libraries/blas/job.h"

/* An argument has the member of the same name. What the routine lacks is 0. */
typedef struct {
  const char *const *parameters; /* their names in order, and then NULL */
  BlasContext context;
  cudaDataType type, index_type; /* of its elements, and of an index that it returns */

  cublasOperation_t trans, transa, transb;
  cublasFillMode_t uplo;
  cublasSideMode_t side;
  cublasDiagType_t diag;
  int64_t m, n, k, nrhs, lda, ldb, ldc, incx, incy, batchCount;
  int64_t strideA, strideB, strideC, stridex, stridey;
  const void *alpha, *beta, *a, *b, *c, *s, *cosine, *sine, *result;
  const void *x, *y, *A, *B, *C, *pivots, *info;
  cudaDataType Atype, Btype, Ctype, xType, yType, alphaType, resultType, executionType;
  cublasComputeType_t computeType;
  cublasGemmAlgo_t algo;

  /* The routine sets these. */
  bool has_arrays;   /* its matrices are given by arrays of pointers */
  bool may_use_host; /* they may be in the host's memory, and the call waits */
  bool is_lenient;   /* a negative size means no work, and an increment may be 0 */
} BlasCall;

typedef cublasStatus_t BlasFunction(BlasCall *call);

/* For CUEMU_BLAS_EACH. */
#define NAME_OF_PLAIN(type, name) #name,
#define NAME_OF_CHOICE(type, name) #name,
#define NAME_OF_SCALAR(type, name) #name,
/* Declares `call`, for a row of routines.def. `take` sets its members from the arguments. */
#define DECLARE_CALL(take, ...)                                                                    \
  static const char *const parameters[] = {CUEMU_BLAS_EACH(NAME_OF, __VA_ARGS__) NULL};            \
  BlasCall call = {parameters, .type = CUEMU_CODE, .batchCount = 1,                                \
                   .index_type = sizeof(CUEMU_I) == sizeof(int) ? CUDA_R_32I : CUDA_R_64I};        \
  CUEMU_BLAS_EACH(take, __VA_ARGS__)

/* ---- The arguments, as parts of a job. Each expects `call`. ---- */

#define SIZE(name) ((Size){#name, call->name})
#define SCALAR(name, type) ((Scalar){#name, call->name, type, 0})
#define CONSTANT(number) ((Scalar){.value = number})
#define VECTOR(name, count)                                                                        \
  call_batch(call,                                                                                 \
             vector_of(#name, call->name, call->type, count,                                       \
                       (Size){call->inc##name < 0 ? "-inc" #name : "inc" #name, call->inc##name}), \
             SIZE(stride##name), ARRAY_NAMES(name))
/* A matrix that has these rows and columns once the operation is applied to it. */
#define MATRIX(name, ld, operation, rows, columns)                                                 \
  call_batch(call,                                                                                 \
             matrix_before(#name, call->name, call->type, operation, rows, columns, SIZE(ld)),     \
             SIZE(stride##name), ARRAY_NAMES(name))
#define ARRAY_NAMES(name) #name "array", #name "array[i]"

Matrix matrix_before(const char *name, const void *start, cudaDataType type,
                     cublasOperation_t operation, Size rows, Size columns, Size ld);
Matrix call_batch(const BlasCall *call, Matrix matrix, Size stride, const char *array_name,
                  const char *member_name);
/* A of the call, of which it stores the triangle that `uplo` and `diag` say. */
Matrix call_triangle(const BlasCall *call, Size order);

/* Tests the sizes, enums and leading dimensions. Returns the number of the first that is wrong, or
 * 0. */
int call_find_fault(const BlasCall *call, const Job *job, Phrase *fault);
/* The same, and fails the call. */
cublasStatus_t call_check(const BlasCall *call, const Job *job);
/* Does that, and submits the job. */
cublasStatus_t call_submit(const BlasCall *call, Job *job);

/* The functions that routines.def names. */
#define CUEMU_CLASSIC(name, function, ...) BlasFunction blas_##function;
#define CUEMU_REDUCTION(name, function, ...) BlasFunction blas_##function;
#define CUEMU_EXTENSION(name, function, ...) BlasFunction blas_##function;
#define CUEMU_ABSENT(...)
#include "cuemu/blas/routines.def"
BlasFunction blas_old_trmm;

/* The product of any of the forms of gemm, with A and B of type `input`, and C of `output`. */
cublasStatus_t blas_multiply(BlasCall *call, cudaDataType input, cudaDataType output,
                             cudaDataType scale);
/* These have a scalar or a result of another type than their vectors. */
cublasStatus_t blas_axpy_by(BlasCall *call, cudaDataType scale);
cublasStatus_t blas_scal_by(BlasCall *call, cudaDataType scale);

#endif

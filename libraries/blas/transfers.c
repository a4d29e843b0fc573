/* Copies of vectors and matrices, which are the runtime's copies under other names. */
#include "libraries/blas/context.h"

typedef struct {
  const void *from;
  void *to;
  int64_t element_size, from_stride, to_stride;
  cudaMemcpyKind kind;
  const cudaStream_t *stream; /* NULL if the call waits */
} Copy;

/* `count` runs, each of `length` neighbouring elements. */
static cublasStatus_t copy_runs(Copy copy, int64_t length, int64_t count) {
  REQUIRE_VALUE(copy.element_size > 0, "the size of an element must be positive");
  REQUIRE_VALUE(copy.from_stride > 0 && copy.to_stride > 0,
                "increments and leading dimensions must be positive");
  LIBRARY_REQUIRE(count >= 0, CUBLAS_STATUS_MAPPING_ERROR, "the number of elements is negative");
  if (!length || !count) return CUBLAS_STATUS_SUCCESS;
  size_t size = copy.element_size, width = length * size, from_pitch = copy.from_stride * size,
         to_pitch = copy.to_stride * size;
  cudaError_t failure;
  if (from_pitch == width && to_pitch == width)
    failure = copy.stream
                  ? cudaMemcpyAsync(copy.to, copy.from, width * count, copy.kind, *copy.stream)
                  : cudaMemcpy(copy.to, copy.from, width * count, copy.kind);
  else if (copy.stream)
    failure = cudaMemcpy2DAsync(copy.to, to_pitch, copy.from, from_pitch, width, count, copy.kind,
                                *copy.stream);
  else
    failure = cudaMemcpy2D(copy.to, to_pitch, copy.from, from_pitch, width, count, copy.kind);
  return failure ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t copy_vector(const char *name, int64_t n, Copy copy) {
  LIBRARY_SCOPE(name);
  return copy_runs(copy, 1, n);
}

static cublasStatus_t copy_matrix(const char *name, int64_t rows, int64_t columns, Copy copy) {
  LIBRARY_SCOPE(name);
  REQUIRE_VALUE(rows >= 0 && columns >= 0, "the number of rows or of columns is negative");
  return copy_runs(copy, rows, columns);
}

#define TRANSFERS(name, width, I, kind)                                                            \
  cublasStatus_t name##Vector##width(I n, I size, const void *x, I incx, void *y, I incy) {        \
    return copy_vector(__func__, n, (Copy){x, y, size, incx, incy, kind, NULL});                   \
  }                                                                                                \
  cublasStatus_t name##VectorAsync##width(I n, I size, const void *x, I incx, void *y, I incy,     \
                                          cudaStream_t stream) {                                   \
    return copy_vector(__func__, n, (Copy){x, y, size, incx, incy, kind, &stream});                \
  }                                                                                                \
  cublasStatus_t name##Matrix##width(I rows, I columns, I size, const void *A, I lda, void *B,     \
                                     I ldb) {                                                      \
    return copy_matrix(__func__, rows, columns, (Copy){A, B, size, lda, ldb, kind, NULL});         \
  }                                                                                                \
  cublasStatus_t name##MatrixAsync##width(I rows, I columns, I size, const void *A, I lda,         \
                                          void *B, I ldb, cudaStream_t stream) {                   \
    return copy_matrix(__func__, rows, columns, (Copy){A, B, size, lda, ldb, kind, &stream});      \
  }
TRANSFERS(cublasSet, , int, cudaMemcpyHostToDevice)
TRANSFERS(cublasGet, , int, cudaMemcpyDeviceToHost)
TRANSFERS(cublasSet, _64, int64_t, cudaMemcpyHostToDevice)
TRANSFERS(cublasGet, _64, int64_t, cudaMemcpyDeviceToHost)

/* context.h: what a handle of cuBLAS, cuBLASLt or cuBLASXt stands for. */
#ifndef CUEMU_BLAS_CONTEXT_H
#define CUEMU_BLAS_CONTEXT_H
#include "cublas_api.h"
#include "libraries/common/call.h"

typedef struct cublasContext {
  cudaStream_t stream;
  cublasPointerMode_t pointer_mode;
  /* These are only kept for the program to ask for. */
  cublasAtomicsMode_t atomics_mode;
  cublasMath_t math_mode;
  int sm_count, block_length;
} BlasContext;

#define REQUIRE_VALUE(condition, ...)                                                              \
  LIBRARY_REQUIRE(condition, CUBLAS_STATUS_INVALID_VALUE, __VA_ARGS__)
#define REQUIRE_SUPPORT(condition, ...)                                                            \
  LIBRARY_REQUIRE(condition, CUBLAS_STATUS_NOT_SUPPORTED, __VA_ARGS__)
#define REQUIRE_GIVEN(pointer) REQUIRE_VALUE(pointer, "'" #pointer "' is null")

cublasStatus_t blas_check_handle(const void *handle);
#define BLAS_BEGIN(name, handle)                                                                   \
  LIBRARY_SCOPE(name);                                                                             \
  TRY(blas_check_handle(handle))

#endif

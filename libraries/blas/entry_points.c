/* The routines that take a handle. */
#include "cublasXt.h"
#include "libraries/blas/call.h"

static cublasStatus_t enter(const char *name, const void *handle, BlasFunction *function,
                            BlasCall *call) {
  LIBRARY_SCOPE(name);
  library_expect_work();
  TRY(blas_check_handle(handle));
  call->context = *(const BlasContext *)handle;
  return function(call);
}

#define TAKE_PLAIN(type, name) call.name = name;
#define TAKE_CHOICE(type, name) call.name = name;
#define TAKE_SCALAR(type, name) call.name = name;
#define TEXT_OF(name) #name
#define SYMBOL(name, version) CUEMU_BLAS_JOIN(CUEMU_BLAS_JOIN(name, version), WIDTH)
#define ENTER(name, function)                                                                      \
  return enter(NAME_TEXT(CUEMU_BLAS_JOIN(name, WIDTH)), handle, blas_##function, &call)
#define NAME_TEXT(name) TEXT_OF(name)

#define DEFINE(version, name, function, ...)                                                       \
  cublasStatus_t SYMBOL(name, version)(cublasHandle_t handle CUEMU_BLAS_LIST(__VA_ARGS__)) {       \
    DECLARE_CALL(TAKE, __VA_ARGS__)                                                                \
    ENTER(name, function);                                                                         \
  }
#define DEFINE_REDUCTION(name, function, Result, ...)                                              \
  cublasStatus_t SYMBOL(name, _v2)(cublasHandle_t handle CUEMU_BLAS_LIST(__VA_ARGS__),             \
                                   Result * result) {                                              \
    DECLARE_CALL(TAKE, __VA_ARGS__)                                                                \
    call.result = result;                                                                          \
    ENTER(name, function);                                                                         \
  }

#define WIDTH
#define CUEMU_I int
#define CUEMU_CLASSIC(...) DEFINE(_v2, __VA_ARGS__)
#define CUEMU_REDUCTION(...) DEFINE_REDUCTION(__VA_ARGS__)
#define CUEMU_EXTENSION(...) DEFINE(, __VA_ARGS__)
#define CUEMU_ABSENT(...)
#include "cuemu/blas/routines.def"
#undef WIDTH

#define WIDTH _64
#define CUEMU_BLAS_WIDE
#define CUEMU_I int64_t
#define CUEMU_CLASSIC(...) DEFINE(_v2, __VA_ARGS__)
#define CUEMU_REDUCTION(...) DEFINE_REDUCTION(__VA_ARGS__)
#define CUEMU_EXTENSION(...) DEFINE(, __VA_ARGS__)
#define CUEMU_ABSENT(...)
#include "cuemu/blas/routines.def"

/* ---- cuBLASXt ---- */

#define CUEMU_I size_t
#define CUEMU_CODE type
static cublasStatus_t multiply_anywhere(const char *name, cudaDataType type,
                                        cublasXtHandle_t handle, cublasOperation_t transa,
                                        cublasOperation_t transb, size_t m, size_t n, size_t k,
                                        const void *alpha, const void *A, size_t lda, const void *B,
                                        size_t ldb, const void *beta, void *C, size_t ldc) {
  DECLARE_CALL(TAKE, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc)
  call.may_use_host = true;
  return enter(name, handle, blas_gemm, &call);
}

#define DEFINE_XT(name, T, type)                                                                   \
  CUEMU_XT_GEMM(name, T) {                                                                         \
    return multiply_anywhere(#name, type, handle, transa, transb, m, n, k, alpha, A, lda, B, ldb,  \
                             beta, C, ldc);                                                        \
  }
DEFINE_XT(cublasXtSgemm, float, CUDA_R_32F)
DEFINE_XT(cublasXtDgemm, double, CUDA_R_64F)
DEFINE_XT(cublasXtCgemm, cuComplex, CUDA_C_32F)
DEFINE_XT(cublasXtZgemm, cuDoubleComplex, CUDA_C_64F)

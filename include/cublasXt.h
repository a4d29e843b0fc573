/* cublasXt.h: matrix products whose operands may be in the host's memory. */
#ifndef CUBLAS_XT_H_
#define CUBLAS_XT_H_
#include "cublas_v2.h"

typedef struct cublasXtContext *cublasXtHandle_t;

CUEMU_BEGIN_C
cublasStatus_t cublasXtCreate(cublasXtHandle_t *handle);
cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle);
cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int *devices);
cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int length);
cublasStatus_t cublasXtGetBlockDim(cublasXtHandle_t handle, int *length);

#define CUEMU_XT_GEMM(name, T)                                                                     \
  cublasStatus_t name(cublasXtHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, \
                      size_t m, size_t n, size_t k, const T *alpha, const T *A, size_t lda,        \
                      const T *B, size_t ldb, const T *beta, T *C, size_t ldc)
CUEMU_XT_GEMM(cublasXtSgemm, float);
CUEMU_XT_GEMM(cublasXtDgemm, double);
CUEMU_XT_GEMM(cublasXtCgemm, cuComplex);
CUEMU_XT_GEMM(cublasXtZgemm, cuDoubleComplex);

#define CUEMU_UNSUPPORTED(name, feature) cublasStatus_t CUEMU_LACKING(name, feature);
#include "cuemu/blas/xt_unsupported.def"
#undef CUEMU_UNSUPPORTED
CUEMU_END_C

#endif

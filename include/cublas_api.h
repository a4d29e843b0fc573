/* cublas_api.h: the functions of cuBLAS, under the names of their symbols. */
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "cuemu/blas/parameters.h"
#include "cuemu/blas/types.h"

#ifdef __cplusplus
#define CUEMU_BLAS_HALF __half
#else
#define CUEMU_BLAS_HALF __half_raw
#endif
#define CUEMU_BLAS_ROUTINE "this routine of cuBLAS"
#define CUEMU_BLAS_JOIN(name, suffix) CUEMU_BLAS_JOIN_NOW(name, suffix)
#define CUEMU_BLAS_JOIN_NOW(name, suffix) name##suffix

#define CUEMU_WITH_HANDLE_PLAIN(type, name) , type name
#define CUEMU_WITH_HANDLE_CHOICE(type, name) , type name
#define CUEMU_WITH_HANDLE_SCALAR(type, name) , const type *name
/* The head of the routine whose symbol is NAME and then SUFFIX. */
#define CUEMU_BLAS_HEAD(name, suffix, ...)                                                         \
  cublasStatus_t CUEMU_BLAS_JOIN(name, suffix)(cublasHandle_t handle __VA_ARGS__)
#define CUEMU_BLAS_LIST(...) CUEMU_BLAS_EACH(CUEMU_WITH_HANDLE, __VA_ARGS__)

CUEMU_BEGIN_C
cublasStatus_t cublasCreate_v2(cublasHandle_t *handle);
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle);
cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int *version);
cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value);
size_t cublasGetCudartVersion(void);
const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t *stream);
cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t *mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t *mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode);
cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int count);
cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int *count);
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t size);

#define CUEMU_TRANSFERS(name, width, I)                                                            \
  cublasStatus_t name##Vector##width(I n, I size, const void *x, I incx, void *y, I incy);         \
  cublasStatus_t name##Matrix##width(I rows, I columns, I size, const void *A, I lda, void *B,     \
                                     I ldb);                                                       \
  cublasStatus_t name##VectorAsync##width(I n, I size, const void *x, I incx, void *y, I incy,     \
                                          cudaStream_t stream);                                    \
  cublasStatus_t name##MatrixAsync##width(I rows, I columns, I size, const void *A, I lda,         \
                                          void *B, I ldb, cudaStream_t stream)
CUEMU_TRANSFERS(cublasSet, , int);
CUEMU_TRANSFERS(cublasGet, , int);
CUEMU_TRANSFERS(cublasSet, _64, int64_t);
CUEMU_TRANSFERS(cublasGet, _64, int64_t);
#undef CUEMU_TRANSFERS

#define CUEMU_ROW_CLASSIC(name, width, ...) CUEMU_BLAS_HEAD(name, _v2##width, __VA_ARGS__);
#define CUEMU_ROW_EXTENSION(name, width, ...) CUEMU_BLAS_HEAD(name, width, __VA_ARGS__);
#define CUEMU_ROW_ABSENT(name, width, feature)                                                     \
  cublasStatus_t CUEMU_LACKING(CUEMU_BLAS_JOIN(name, width), feature);
#include "cuemu/blas/both_widths.def"
CUEMU_END_C

#ifdef __cplusplus
#include "cuemu/blas/old_signatures.h"
#endif

#endif

/* cublas.h: the first interface of cuBLAS, which has no handles. Scalars are passed by value, and
 * cublasGetError tells whether a routine failed. */
#ifndef CUBLAS_H_
#define CUBLAS_H_
#ifdef CUBLAS_V2_H_
#error "a file can use cublas.h or cublas_v2.h, but not both"
#endif
#include "cublas_api.h"
#include "cuda_runtime.h"

#define cublasStatus cublasStatus_t

#define CUEMU_WITHOUT_HANDLE_PLAIN(type, name) , type name
#define CUEMU_WITHOUT_HANDLE_CHOICE(type, name) , char name
#define CUEMU_WITHOUT_HANDLE_SCALAR(type, name) , type name
#define CUEMU_BLAS_OLD_LIST(...) CUEMU_BLAS_REST(CUEMU_BLAS_EACH(CUEMU_WITHOUT_HANDLE, __VA_ARGS__))
#define CUEMU_BLAS_REST(...) CUEMU_BLAS_REST_NOW(__VA_ARGS__)
#define CUEMU_BLAS_REST_NOW(first, ...) __VA_ARGS__

CUEMU_BEGIN_C
cublasStatus cublasInit(void);
cublasStatus cublasShutdown(void);
cublasStatus cublasGetError(void);
cublasStatus cublasGetVersion(int *version);
cublasStatus cublasAlloc(int n, int size, void **pointer);
cublasStatus cublasFree(void *pointer);
cublasStatus cublasSetKernelStream(cudaStream_t stream);

#define CUEMU_BLAS_OLD
#define CUEMU_I int
#define CUEMU_CLASSIC(name, function, ...) void name(CUEMU_BLAS_OLD_LIST(__VA_ARGS__));
#define CUEMU_REDUCTION(name, function, Result, ...) Result name(CUEMU_BLAS_OLD_LIST(__VA_ARGS__));
#define CUEMU_EXTENSION(...)
#define CUEMU_ABSENT(...)
#include "cuemu/blas/routines.def"
#undef CUEMU_BLAS_OLD
CUEMU_END_C

#endif

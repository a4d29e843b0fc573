/* cublas_v2.h: cuBLAS with handles. It gives the symbols that end in _v2 their usual names. */
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_
#ifdef CUBLAS_H_
#error "a file can use cublas.h or cublas_v2.h, but not both"
#endif
#include "cublas_api.h"

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasGetVersion cublasGetVersion_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2
#define cublasSetWorkspace cublasSetWorkspace_v2

CUEMU_BEGIN_C
#define CUEMU_SYMBOL(name, suffix) __asm__(#name #suffix)
#define CUEMU_ROW_CLASSIC(name, width, ...)                                                        \
  CUEMU_BLAS_HEAD(name, width, __VA_ARGS__) CUEMU_SYMBOL(name, _v2##width);
#define CUEMU_ROW_EXTENSION(...)
#define CUEMU_ROW_ABSENT(...)
#include "cuemu/blas/both_widths.def"
#undef CUEMU_SYMBOL
CUEMU_END_C

#endif

/* descriptors.h: what cuBLASLt's opaque structs hold. */
#ifndef CUEMU_BLAS_LT_DESCRIPTORS_H
#define CUEMU_BLAS_LT_DESCRIPTORS_H
#include "cublasLt.h"
#include "libraries/blas/context.h"

typedef struct {
  cudaDataType type;
  cublasLtOrder_t order;
  int64_t rows, columns, ld, batch_stride, plane_offset;
  int batch_count;
  cublasLtBatchMode_t batch_mode;
} LtLayout;

/* The type of the bias and of the auxiliary matrix, until the program sets one. */
#define SAME_TYPE_AS_D ((cudaDataType) - 1)

typedef struct {
  cublasComputeType_t compute_type;
  cudaDataType scale_type, bias_type, aux_type;
  cublasLtPointerMode_t pointer_mode;
  cublasOperation_t transa, transb, transc;
  cublasFillMode_t fill_mode;
  cublasLtEpilogue_t epilogue;
  void *bias, *aux;
  int64_t bias_stride, aux_ld, aux_stride, alpha_stride;
  void *scaling[7]; /* the factors and maxima of 8-bit floating point */
  int sm_count;
  int8_t is_fast;
} LtOperation;

#endif

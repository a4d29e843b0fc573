/* mixed_types.h: which types go together in a product. */
#ifndef CUEMU_BLAS_MIXED_TYPES_H
#define CUEMU_BLAS_MIXED_TYPES_H
#include "libraries/blas/context.h"

/* Sets `*scale` to the type of alpha and beta. */
cublasStatus_t blas_check_types(cudaDataType a, cudaDataType b, cudaDataType c,
                                cublasComputeType_t compute, cudaDataType *scale);

#endif

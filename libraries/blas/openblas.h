/* openblas.h: the arithmetic that takes cubic time, which OpenBLAS does. */
#ifndef CUEMU_BLAS_OPENBLAS_H
#define CUEMU_BLAS_OPENBLAS_H
#include "libraries/blas/matrix.h"

/* Each returns a new matrix of `type`, which must be a working type. */
Matrix matrix_product(const Matrix *left, const Matrix *right, cudaDataType type);
/* The X of triangle * X = given, or on the right side of X * triangle = given. */
Matrix matrix_solution(const Matrix *triangle, cublasSideMode_t side, const Matrix *given,
                       cudaDataType type);

#endif

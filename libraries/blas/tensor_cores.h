/* tensor_cores.h: products of halves or bfloat16s that round as a GPU's do.
 *
 * cuBLAS makes these on tensor cores, as the kernels that are compared with it do. Both then give
 * the same 16 bits, and programs rely on that: their tolerance may be less than one unit in the
 * last place. OpenBLAS's sum rounds to the same bits unless it lies close to the middle of two
 * numbers, so only such sums are made again, in the tensor cores' slower way. */
#ifndef CUEMU_BLAS_TENSOR_CORES_H
#define CUEMU_BLAS_TENSOR_CORES_H
#include "libraries/blas/job.h"

/* A new matrix of floats with left * right, for a job whose result has 16 bits. */
Matrix tensor_core_product(const Job *job);

#endif

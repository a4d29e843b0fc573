/* arithmetic.h: what jobs compute. Each element of a result is rounded to its type once. */
#ifndef CUEMU_BLAS_ARITHMETIC_H
#define CUEMU_BLAS_ARITHMETIC_H
#include "libraries/blas/job.h"

/* alpha * left + beta * addend */
void compute_sum(const Job *job);
/* alpha * left * right + beta * addend */
void compute_product(const Job *job);
/* The same, with alpha * left * right and its mirror image, as the result's structure has it. */
void compute_mirrored_product(const Job *job);
/* alpha times the X of left * X = right, or on the right side of X * left = right. */
void compute_solution(const Job *job);

/* A new matrix with left * right, or with zeros if those are not read. */
Matrix job_product(const Job *job);
/* alpha * term + beta * addend, for one element. */
Number job_combine(const Job *job, Number term, int64_t row, int64_t column);

#endif

/* number.h: one element of any of cuBLAS's types. A Number holds each of them exactly. */
#ifndef CUEMU_BLAS_NUMBER_H
#define CUEMU_BLAS_NUMBER_H
#include "library_types.h"
#include <stdbool.h>
#include <stdint.h>

typedef double _Complex Number;

/* 0 for a type that cuemu's cuBLAS does not have. */
uint32_t type_size(cudaDataType type);
const char *type_name(cudaDataType type);
bool type_is_complex(cudaDataType type);
/* That of a complex type's parts; any other type stays as it is. */
cudaDataType real_type(cudaDataType type);
/* The type that sums of this one are made in, which is always one of the four of OpenBLAS. */
cudaDataType working_type(cudaDataType type);

Number number_load(cudaDataType type, const void *address);
void number_store(cudaDataType type, void *address, Number value);

static inline double real_part(Number z) { return __real__ z; }
static inline double imaginary_part(Number z) { return __imag__ z; }
static inline Number conjugate(Number z) { return __builtin_conj(z); }

/* Real factors stay real, even where one is infinite. */
static inline Number number_times(Number a, Number b) {
  return imaginary_part(a) == 0 && imaginary_part(b) == 0 ? real_part(a) * real_part(b) : a * b;
}

/* The measure by which BLAS sums and compares magnitudes. */
static inline double number_size(Number z) {
  return __builtin_fabs(real_part(z)) + __builtin_fabs(imaginary_part(z));
}

#endif

/* values.h: the insides of cuemu/launch_values.h. */
#ifndef CUEMU_RUNTIME_VALUES_H
#define CUEMU_RUNTIME_VALUES_H
#include "base/util.h"
#include "cuemu/launch_values.h"
#include "base/array.h"

typedef struct {
  const char *member;
  size_t offset, bytes;
  enum CuemuScalarKind kind;
} Scalar;

typedef struct CuemuValues {
  const char *label;
  size_t length, element_bytes;
  ARRAY_OF(Scalar) scalars; /* of one element */
  bool has_bit_fields;
  unsigned char *start, *results; /* `start` is NULL for a buffer that was left uninitialised */
} Values;

static inline bool is_real(const Scalar *scalar) {
  return scalar->kind == CUEMU_SCALAR_FLOAT || scalar->kind == CUEMU_SCALAR_HALF ||
         scalar->kind == CUEMU_SCALAR_BFLOAT16;
}

/* A long double holds every 64-bit integer exactly. An integer that does not fit wraps. */
void scalar_store(const Scalar *scalar, unsigned char *element, long double value);
long double scalar_load(const Scalar *scalar, const unsigned char *element);

#endif

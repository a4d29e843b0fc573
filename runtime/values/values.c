#include "runtime/values/values.h"
#include "cuemu/rounding.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

Values *cuemu_values_new(const char *label, long long length, size_t element_bytes) {
  if (length < 1 || (uint64_t)length > INT64_MAX / element_bytes)
    emu_fail("in --launch, the buffer '%s' cannot have a length of %lld", label, length);
  Values *values = emu_alloc(sizeof *values);
  *values = (Values){.label = label, .length = length, .element_bytes = element_bytes};
  return values;
}

void cuemu_values_add_scalar(Values *values, const char *member, size_t offset, size_t bytes,
                             enum CuemuScalarKind kind) {
  values->has_bit_fields |= kind == CUEMU_SCALAR_BIT_FIELD;
  if (kind == CUEMU_SCALAR_BIT_FIELD) return;
  /* Of a union's members, the first one counts. */
  const Scalar *last =
      values->scalars.count ? &values->scalars.items[values->scalars.count - 1] : NULL;
  if (last && offset < last->offset + last->bytes) return;
  ARRAY_APPEND(&values->scalars, (Scalar){member, offset, bytes, kind});
}

void cuemu_values_check_allocation(const Values *values, int error) {
  if (error)
    emu_fail(
        "in --launch, the %zu bytes of '%s' do not fit the device; --device-memory sets its size",
        values->length * values->element_bytes, values->label);
}

void *cuemu_values_results(Values *values) {
  return values->results = emu_alloc(values->length * values->element_bytes);
}

void cuemu_values_free(Values *values) {
  free(values->scalars.items);
  free(values->start);
  free(values->results);
  free(values);
}

/* Every member starts at the first byte, and every supported processor is little-endian. */
typedef union {
  float single;
  double twice;
  long double longest;
  unsigned short narrow;
  __int128 whole;
} Bytes;

void scalar_store(const Scalar *scalar, unsigned char *element, long double value) {
  Bytes bytes = {.whole = 0};
  if (scalar->kind == CUEMU_SCALAR_HALF)
    bytes.narrow = __cuemu_double_to_half((double)value);
  else if (scalar->kind == CUEMU_SCALAR_BFLOAT16)
    bytes.narrow = __cuemu_double_to_bfloat16((double)value);
  else if (scalar->kind == CUEMU_SCALAR_BOOL)
    bytes.whole = value != 0;
  else if (scalar->kind != CUEMU_SCALAR_FLOAT)
    bytes.whole = fabsl(value) < 0x1p127L ? (__int128)value : 0;
  else if (scalar->bytes == sizeof(float))
    bytes.single = (float)value;
  else if (scalar->bytes == sizeof(double))
    bytes.twice = (double)value;
  else
    bytes.longest = value;
  memcpy(element + scalar->offset, &bytes, smaller(scalar->bytes, sizeof bytes));
}

long double scalar_load(const Scalar *scalar, const unsigned char *element) {
  const unsigned char *at = element + scalar->offset;
  bool is_negative = scalar->kind == CUEMU_SCALAR_SIGNED && at[scalar->bytes - 1] & 0x80;
  Bytes bytes = {.whole = is_negative ? -1 : 0};
  memcpy(&bytes, at, smaller(scalar->bytes, sizeof bytes));
  if (scalar->kind == CUEMU_SCALAR_HALF) return __cuemu_half_to_float(bytes.narrow);
  if (scalar->kind == CUEMU_SCALAR_BFLOAT16) return __cuemu_bfloat16_to_float(bytes.narrow);
  if (scalar->kind != CUEMU_SCALAR_FLOAT) return (long double)bytes.whole;
  if (scalar->bytes == sizeof(float)) return bytes.single;
  return scalar->bytes == sizeof(double) ? bytes.twice : bytes.longest;
}

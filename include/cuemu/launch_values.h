/* launch_values.h: the host's copy of a buffer of --launch, which the runtime fills and prints. */
#ifndef CUEMU_LAUNCH_VALUES_H
#define CUEMU_LAUNCH_VALUES_H
#include "qualifiers.h"
#include <stddef.h>

enum CuemuScalarKind {
  CUEMU_SCALAR_SIGNED,
  CUEMU_SCALAR_UNSIGNED,
  CUEMU_SCALAR_BOOL,
  CUEMU_SCALAR_FLOAT,
  CUEMU_SCALAR_HALF,
  CUEMU_SCALAR_BFLOAT16,
  CUEMU_SCALAR_POINTER,
  CUEMU_SCALAR_BIT_FIELD /* its place is not known */
};

enum CuemuFillKind {
  CUEMU_FILL_DISTINCT,
  CUEMU_FILL_UNINIT,
  CUEMU_FILL_ZERO,
  CUEMU_FILL_RAMP, /* a constant is a ramp whose step is 0 */
  CUEMU_FILL_RANDOM,
  CUEMU_FILL_LIST,    /* the rest is zero */
  CUEMU_FILL_REPEATED /* a list of one element, for every element */
};

struct CuemuFill {
  enum CuemuFillKind kind;
  long double first, second; /* a ramp's start and step, or the lowest and the highest */
  long long seed;            /* if it is negative, each buffer has its own */
  const void *elements;
  long long element_count;
};

enum CuemuShowing { CUEMU_SHOW_NOTHING, CUEMU_SHOW_IF_CHANGED, CUEMU_SHOW_WHOLE };

struct CuemuValues;

/* These end the run with a message if the request makes no sense. */
CUEMU_BEGIN_C
struct CuemuValues *cuemu_values_new(const char *label, long long length, size_t element_bytes);
/* Describes the next scalar of an element. `member` is null if the element is that scalar. */
void cuemu_values_add_scalar(struct CuemuValues *values, const char *member, size_t offset,
                             size_t bytes, enum CuemuScalarKind kind);
/* `error` is what allocating the buffer on the device returned. */
void cuemu_values_check_allocation(const struct CuemuValues *values, int error);
/* Returns the bytes to copy to the device, or null if there are none. */
const void *cuemu_values_fill(struct CuemuValues *values, const struct CuemuFill *fill);
/* Where to copy the device's bytes, before they are shown. */
void *cuemu_values_results(struct CuemuValues *values);
void cuemu_values_show(const struct CuemuValues *values, enum CuemuShowing showing);
void cuemu_values_free(struct CuemuValues *values);
CUEMU_END_C

#endif

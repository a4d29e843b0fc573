/* routine.h: work that one of the libraries gives to a stream, such as a matrix product.
 *
 * On a GPU it would be a kernel, and in a graph it is a kernel node. It never changes once it is
 * made, so graphs and tasks share it. libraries/common/ makes routines. */
#ifndef CUEMU_RUNTIME_ROUTINE_H
#define CUEMU_RUNTIME_ROUTINE_H
#include "runtime/core/api.h"
#include <stdlib.h>

typedef struct Routine {
  atomic_uint references;
  Task *(*new_task)(struct Routine *routine, TaskRecord record);
} Routine;

static inline Routine *routine_hold(Routine *routine) {
  routine->references++;
  return routine;
}

static inline void routine_drop(Routine *routine) {
  if (--routine->references == 0) free(routine);
}

#endif

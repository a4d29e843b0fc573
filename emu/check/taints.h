/* taints.h: where uninitialised values came from. Each is reported there, once it is used. */
#ifndef CUEMU_CHECK_TAINTS_H
#define CUEMU_CHECK_TAINTS_H
#include "emu/check/state.h"

static inline bool taint_is_unwritten(Taint taint) {
  return (taint | TAINT_BYTES) == TAINT_UNWRITTEN;
}

/* The taint for `size` never-written bytes, from byte `at` of a read by the running thread. It is 0
 * if such a read is no fault. */
Taint taint_of_read(const Access *access, uint32_t at, uint32_t size);
bool global_memory_is_distrusted(void);

#endif

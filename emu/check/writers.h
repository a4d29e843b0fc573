/* writers.h: who last wrote a part of global memory, as its shadow tells. */
#ifndef CUEMU_WRITERS_H
#define CUEMU_WRITERS_H
#include "emu/memory/arena.h"

typedef struct {
  uint32_t serial; /* of the task; 0 if it was not written lately, or that is no longer known */
  uint32_t site, thread;
  bool tainted; /* the bytes hold a copy of never-written memory */
  uint64_t block;
} Writer;

/* Finds plain writes and modifying atomics from `first_tick` on, while the device is idle. `offset`
 * is a multiple of 4, and `writers` has room for `size` entries. Returns how many bytes each entry
 * stands for, 4 or 1; or 0 if nothing was written and nothing is tainted. */
unsigned shadow_last_writers(const Region *region, uint64_t offset, uint32_t size,
                             uint64_t first_tick, Writer *writers);

#endif

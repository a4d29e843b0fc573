/* origin.h: where tainted values came from. They are reported there, once they are used. */
#ifndef CUEMU_ORIGIN_H
#define CUEMU_ORIGIN_H
#include "emu/memory/object.h"

static inline bool taint_is_unwritten(Taint taint) {
  return (taint | TAINT_BYTES) == TAINT_UNWRITTEN;
}

enum { FIRST_READ_ORIGIN = 1 << 24 };

static inline bool taint_is_of_local(Taint taint) {
  return taint > TAINT_POISONED && taint >> TAINT_ORIGIN_SHIFT < FIRST_READ_ORIGIN;
}

/* The running thread has read never-written bytes. */
Taint origin_of_read(Block *block, const Object *object, const char *address, uint32_t size,
                     uint32_t site);
/* The thread's shuffle read from a lane that took no part. */
Taint origin_absent_lane(Block *block, const Thread *thread, uint32_t lane);
/* Some writes to global memory went unseen or undone, so "never written" means nothing any more. */
void origins_distrust_global_memory(void);
bool origins_are_distrusted(void);

#endif

/* deadlock.h: telling a spin that can never end from a long computation.
 *
 * When a worker's blocks take long, it watches them for a while: every access and every loop
 * iteration then goes through the machine. Progress is a store that changes memory, a look at the
 * clock, a thread's end, or a loop whose carried state has not been seen before. Without any, a
 * thread that repeats a state without having left its loop will do so for ever. All of this is per
 * worker. */
#ifndef CUEMU_DEADLOCK_H
#define CUEMU_DEADLOCK_H
#include "emu/execute/fibers/block.h"

extern _Thread_local bool watch_on;
static inline bool watch_is_on(void) { return watch_on; }

/* A block has begun or ended. */
void watch_restart(void);
/* Every resident block has had its turn. Returns true if they are all spinning in vain. */
bool watch_after_round(unsigned resident_threads);
/* Ends the run with a report if the rest of the device cannot help these blocks either. */
void watch_confirm(Block **blocks, unsigned count);
/* A thread has used up its budget of iterations, which counts as much as a round. */
void watch_long_turn(Block *block);
/* Returns true if the running thread goes in a circle. */
bool watch_loop(uint64_t state, uint32_t site);

_Noreturn void deadlock_report(Block **blocks, unsigned count);

#endif

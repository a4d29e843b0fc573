/* repeats.h: counting the occurrences of a known finding without its lock.
 *
 * One bad line may run a thousand million times. Each worker keeps its own tally of the findings
 * that it met last, and hands it in when a block ends. */
#ifndef CUEMU_REPEATS_H
#define CUEMU_REPEATS_H
#include "emu/execute/fibers/block.h"

/* Within one launch, equal occurrences belong to one finding. */
typedef struct {
  uint32_t site;
  uint32_t detail; /* whatever else tells findings at that site apart */
  const void *variable;
} Occurrence;

/* Returns true if it has counted the running thread's occurrence. Otherwise the caller has to
 * report it, and then call repeats_learn. */
bool repeats_count(const Block *block, Occurrence occurrence);
void repeats_learn(const Block *block, Occurrence occurrence);
void repeats_flush(void);

#endif

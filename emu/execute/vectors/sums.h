/* fast_sums.h: counters that a worker adds up by itself, and hands in once for many blocks.
 *
 * A locked instruction is slow, and far slower when workers share its cache line. Nobody can tell
 * the difference if the launch only ever adds integers to an allocation, ignores the results, and
 * has no fence. Floats would round differently, and so are never held back. */
#ifndef CUEMU_FAST_SUMS_H
#define CUEMU_FAST_SUMS_H
#include "abi/vectors.h"
#include "emu/execute/tasks/grid.h"

enum { MOST_PENDING_BYTES = 1 << 18 };

/* Room for the pending sums; all zeros outside a pair of the calls below. */
typedef struct {
  uint64_t words[MOST_PENDING_BYTES / 8 + 1];
} SumSpace;

/* For running this many of the grid's blocks. */
CuemuPendingSums sums_begin(SumSpace *space, const Grid *grid, uint64_t blocks);
void sums_end(CuemuPendingSums sums, const Grid *grid);

#endif

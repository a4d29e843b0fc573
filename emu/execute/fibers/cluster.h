/* cluster.h: blocks that can reach each other's shared memory.
 *
 * A cluster's blocks all run on one worker, so nothing here needs a lock. */
#ifndef CUEMU_CLUSTER_H
#define CUEMU_CLUSTER_H
#include "emu/execute/fibers/block.h"

/* For blocks of launches whose clusters are larger than 1: after all else at the block's beginning,
 * and after all else at its end. */
void cluster_enter(Block *block);
void cluster_leave(Block *block);
/* An ended block's memory stays until its whole cluster has ended, since the others may still point
 * to it. Returns one whose memory is needed no more, or NULL. With `is_over`, none of the grid's
 * blocks will run on this worker again. */
Block *cluster_take_unneeded(const Grid *grid, bool is_over);

/* The block of the same cluster whose segment `address` is in or near; else NULL. */
Block *cluster_block_at(const Block *block, const void *address);

#endif

/* cluster.h: blocks that can reach each other's shared memory.
 *
 * A cluster's blocks all run on one worker. Their segments are checked as global memory is, since
 * one block's barrier no longer orders all accesses to them. */
#ifndef CUEMU_CLUSTER_H
#define CUEMU_CLUSTER_H
#include "emu/execute/fibers/block.h"

/* 1 for a launch without clusters. */
static inline uint32_t cluster_size(const Launch *launch) {
  return launch->cluster.x ? launch->cluster.x * launch->cluster.y * launch->cluster.z : 1;
}

/* The rank in the grid of the block whose turn it is, when whole clusters take turns. */
uint64_t cluster_block_of_turn(const Launch *launch, uint64_t turn);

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

/* occupancy.h: how many blocks of a launch one multiprocessor of an H100 holds at once. */
#ifndef CUEMU_OBSERVE_TIMING_OCCUPANCY_H
#define CUEMU_OBSERVE_TIMING_OCCUPANCY_H
#include "emu/memory/launch.h"

typedef struct {
  uint32_t registers, block_warps;
  uint32_t by_registers, by_shared_config, by_warps; /* the blocks that each allows */
  uint32_t blocks;
  uint32_t shared_config; /* the bytes of L1 that become shared memory */
} Occupancy;

Occupancy occupancy_of(const Launch *launch);

#endif

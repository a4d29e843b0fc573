/* fast_abi.h: what the fast engine's code and the machine agree on. It is part of abi.h's version.
 *
 * A block is a list of groups: neighbours along x that run as the lanes of one vector. A group runs
 * until its lanes have returned or reached a barrier. There they join the next list, with a frame
 * of the values that they will need, and that list runs once this one is through. */
#ifndef CUEMU_FAST_ABI_H
#define CUEMU_FAST_ABI_H
#include "emu/abi.h"

enum { FAST_MAX_LANES = 32, FAST_REGISTER_COUNT = CUEMU_DYNAMIC_SHARED_SIZE + 1 };

typedef struct {
  uint32_t lanes;         /* a bit for each that takes part */
  uint16_t barrier;       /* the one that it goes on from, counted from 1; 0 at the start */
  uint16_t number;        /* chooses its local memory */
  uint16_t rank, x, y, z; /* of lane 0 */
} CuemuGroup;

typedef struct {
  uint32_t registers[FAST_REGISTER_COUNT]; /* those that are the same for all its threads */
  uint32_t group_count;
  const CuemuGroup *groups;
  const uint32_t *indices[3]; /* threadIdx by rank, for groups that span rows */
  const void *parameters;
  char *shared, *locals;
  CuemuGroup *lists[2]; /* each with room for a group per thread */
  char *frames[2];      /* likewise */
} CuemuFastBlock;

typedef struct CuemuFastKernel {
  void (*run)(const CuemuFastBlock *block);
  const char *obstacle; /* why `run` is NULL */
  /* Slower code for warps that span rows, where that may happen; else NULL. */
  void (*run_across_rows)(const CuemuFastBlock *block);
  uint32_t lanes;
  uint32_t frame_bytes, local_bytes; /* for one group */
  uint32_t barrier_count;
  uint32_t needs_warps; /* each group has to be a whole warp */
  uint32_t widest_grid; /* the largest gridDim.x that the code is right for */
} CuemuFastKernel;

/* From a constructor of each object: LLVM's list, such as "+avx2,-xop,", with a comma at its end.
 */
void cuemu_require_processor(const char *features);
/* A failed assert, or a trap if `condition` is NULL. */
_Noreturn void cuemu_fast_abort(const char *condition, uint32_t rank, uint32_t site);
/* A match or a reduction among the `lanes` of a warp. The results replace the values. */
void cuemu_fast_warp(uint32_t op, uint32_t lanes, const uint32_t *masks, uint64_t *values);

#endif

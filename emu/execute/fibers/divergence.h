/* divergence.h: lanes that have taken different paths, and need not meet again.
 *
 * A lane's path is known by the accesses and the loop iterations that it has made since its last
 * barrier or warp operation. Under a random schedule, lanes with different paths may get different
 * answers from one __activemask(). Lanes with the same path never do, although CUDA does not
 * promise even that. Paths are followed only while every access goes through the executor. */
#ifndef CUEMU_EXECUTE_FIBERS_DIVERGENCE_H
#define CUEMU_EXECUTE_FIBERS_DIVERGENCE_H
#include "emu/execute/fibers/block.h"

/* At a random schedule's barriers, and at the start of a block. */
void divergence_begin_epoch(Block *block);

/* The running thread makes an access. */
void divergence_note_access(Block *block, uint32_t site);
/* It is about to pause, which renews its budget of iterations. */
void divergence_note_pause(Block *block);
/* It has called cuemu_poll. */
void divergence_note_poll(Block *block);
/* It waits for other lanes, so its path and its count of iterations start anew. */
static inline void divergence_note_meeting(Block *block) {
  if (!block->paths.are_known) return;
  block->paths.lanes[cuemu_now.thread->rank].hash = 0;
  cuemu_now.budget = block->slice.budget;
}

/* It calls __cuemu_activemask. */
void divergence_note_gathering(Block *block, bool always_meets);
/* Of the lanes that wait at one __activemask, returns those that go on together now. */
uint32_t divergence_split(Block *block, const Warp *warp, uint32_t group);
/* The thread shuffles from a lane that takes no part. Returns the taint of the result. */
Taint divergence_check_shuffle(Block *block, const Thread *thread, uint32_t source);
/* The thread votes or reduces. */
void divergence_check_combination(Block *block, const Thread *thread);

#endif

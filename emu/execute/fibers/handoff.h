/* handoff.h: compiled code switching from thread to thread without calling the scheduler.
 *
 * When a thread has returned or begun to wait, the threads after it mostly do the same at the same
 * site. So the scheduler names that site, and the last thread of a run of ready ones. As long as
 * threads behave as predicted, emu/inline/handoff.c only steps to the next. The block's states and
 * counts lag behind meanwhile, until handoff_record brings them up to date. */
#ifndef CUEMU_HANDOFF_H
#define CUEMU_HANDOFF_H
#include "emu/execute/fibers/block.h"

#define HANDOFF_RETURN_SITE UINT32_MAX

/* `next` is about to run, and `before` has just done what `kind` says. */
void handoff_begin(Block *block, const Thread *before, Thread *next, HandoffKind kind);
void handoff_record(Block *block);

/* Call this before looking at the block's states. The handoff goes on. */
static inline void handoff_catch_up(Block *block) {
  if (cuemu_now.handoff_site && block->handoff.first != cuemu_now.thread->rank)
    handoff_record(block);
}

static inline void handoff_end(Block *block) {
  handoff_catch_up(block);
  cuemu_now.handoff_site = 0;
}

#endif

/* relay.h: compiled code passing from thread to thread by itself.
 *
 * When a thread has returned or begun to wait, those after it mostly do the same at the same site.
 * The machine names that site and the last thread of a run of ready ones. Until a thread departs
 * from this, emu/inline/handoff.c only steps to the next, and the block's masks and counts lag. */
#ifndef CUEMU_RELAY_H
#define CUEMU_RELAY_H
#include "emu/execute/fibers/block.h"

#define RELAY_RETURN_SITE UINT32_MAX

/* `next` is about to run, and `before` has just done what `kind` says. */
void relay_begin(Block *block, const Thread *before, Thread *next, RelayKind kind);
void relay_record(Block *block);

/* Call this before looking at the block's masks. The relay goes on. */
static inline void relay_catch_up(Block *block) {
  if (cuemu_now.relay_site && block->relay_first != cuemu_now.thread->rank) relay_record(block);
}

static inline void relay_end(Block *block) {
  relay_catch_up(block);
  cuemu_now.relay_site = 0;
}

#endif

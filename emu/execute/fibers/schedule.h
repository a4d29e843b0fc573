/* schedule.h: which thread of a block runs next, and where threads give way. */
#ifndef CUEMU_SCHEDULE_H
#define CUEMU_SCHEDULE_H
#include "base/run_options.h"
#include "emu/execute/fibers/block.h"

void schedule_begin(Block *block);
/* At a block's start, and at each barrier. */
void schedule_begin_epoch(Block *block);
/* Takes a thread out of its `ready` mask. NULL if the block should give way to the worker. */
Thread *schedule_next(Block *block);

/* The running thread is about to access memory that others can see. Others may run first. */
void schedule_before_access(Block *block, uint32_t site, bool is_volatile);
/* It may not make that access yet; see steering.h. All others get a turn first. */
void schedule_hold(Block *block, uint32_t site);
/* It has read a flag, or tried an atomic, that left memory as it was: perhaps it is spinning. */
void schedule_after_poll(Block *block, const void *address, uint32_t site);
/* It has changed memory that others may be polling. */
void schedule_after_signal(Block *block);

#endif

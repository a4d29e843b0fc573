/* abort.h: the faults that end a launch: a failed assert, a trap, a wild call, a stack overflow
 * and an access that a GPU refuses. */
#ifndef CUEMU_ABORT_H
#define CUEMU_ABORT_H
#include "emu/execute/fibers/block.h"

/* Reports, and sets the device's health. `condition` is NULL for a trap. The caller ends the
 * launch. */
void abort_report(Place place, const char *condition);
/* For a fault that always stops a GPU. The block runs to its end, so that its other faults are
 * found too, but no other block starts and the device fails. Does nothing with --keep-going. */
void abort_after_block(Block *block, DeviceHealth failure);
/* For a finding about the running thread, whose stack holds `depth` calls. */
void explain_deep_recursion(Finding *finding, const Block *block, uint32_t depth);

#endif

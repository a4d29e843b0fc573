/* early_start.h: the order of a programmatic dependent launch.
 *
 * Such a launch may start while the kernel before it in its stream still runs. Here it never does,
 * but its accesses count as unordered with that kernel's until cudaGridDependencySynchronize. The
 * call leaves an entry in its thread's clock, so barriers and flags pass it on to other threads.
 * The same goes for a task that has waited for a kernel's programmatic event, in another stream.
 * Under a random schedule, reads before that may miss the kernel's stores. */
#ifndef CUEMU_CHECK_ORDER_EARLY_START_H
#define CUEMU_CHECK_ORDER_EARLY_START_H
#include "emu/check/order/signals.h"

/* How many tasks just before this one in its queue may still run when it starts. `previous` is the
 * serial of the last of them. */
uint32_t early_start_overlap(const TaskRecord *task, uint32_t previous);
void early_start_wait(const Actor *actor);
/* Whether a call of cudaGridDependencySynchronize happens before what the thread does now. */
bool early_start_has_waited(const Actor *actor);

#endif

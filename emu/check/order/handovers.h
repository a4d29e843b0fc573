/* handovers.h: what a launch has learned from the flags of other streams or of the host.
 *
 * The end of a launch is a fence for all its threads. So whatever follows the launch also follows
 * the releases that it has read, as when one small kernel waits for a flag on behalf of the next.
 */
#ifndef CUEMU_CHECK_ORDER_HANDOVERS_H
#define CUEMU_CHECK_ORDER_HANDOVERS_H
#include "emu/check/order/task_order.h"

void handover_add(const TaskRecord *launch, const History *released);
/* Adds to `history` what the launches before the task have learned. */
void handovers_before(const TaskOrder *task, History *history);
void handovers_forget(void);

#endif

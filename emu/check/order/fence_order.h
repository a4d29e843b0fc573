/* fence_order.h: the total order of sequentially consistent fences, such as __threadfence().
 *
 * What comes before one such fence is visible after every later one, if each has the other's thread
 * in its scope. A program cannot count on which fence is first, so this order excuses no race. It
 * only limits which old values a read may return, and is kept only under random schedules. */
#ifndef CUEMU_CHECK_ORDER_FENCE_ORDER_H
#define CUEMU_CHECK_ORDER_FENCE_ORDER_H
#include "emu/check/order/happens_before.h"

/* Call these just before and just after order_fence. */
void fence_order_enter(const Actor *actor, unsigned scope);
void fence_order_leave(const Actor *actor, unsigned scope);
/* Whether the fences have made the access that `earlier` records visible to the thread. */
bool fence_order_covers(const Actor *actor, Stamp earlier);
/* No access so far will be asked about again. */
void fence_order_forget(void);

#endif

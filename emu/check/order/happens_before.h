/* happens_before.h: whether one access happens before another, by CUDA's memory model. */
#ifndef CUEMU_CHECK_ORDER_HAPPENS_BEFORE_H
#define CUEMU_CHECK_ORDER_HAPPENS_BEFORE_H
#include "emu/check/order/signals.h"

/* WEAKLY_ORDERED means ordered only by an idiom that GPUs honour and the memory model does not. */
typedef enum { UNORDERED, WEAKLY_ORDERED, ORDERED } Order;

/* Whether the access that `earlier` records happens before what `actor` does now. */
Order order_of(const Actor *actor, Stamp earlier);
/* Whether the history includes the access that `stamp` records, of the block that `actor` names. */
Order order_in(const History *history, uint32_t actor, Stamp stamp);
/* True if every access of this launch that will be ordered after `earlier` will also be ordered
 * after what `actor` does now. The shadow then need not record the newer access. */
bool order_subsumes(const Actor *actor, Stamp earlier);

#endif

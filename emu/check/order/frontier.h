/* frontier.h: a vector clock over queues, which says how many of each queue's tasks have been
 * passed.
 *
 * Every queue and every task has one, so they share structure. To keep it that way, start a
 * frontier from the largest one that it is going to include. */
#ifndef CUEMU_CHECK_ORDER_FRONTIER_H
#define CUEMU_CHECK_ORDER_FRONTIER_H
#include "emu/check/order/clock.h"

/* Zero is the empty frontier. */
typedef struct {
  Clock *positions; /* by queue */
} Frontier;

static inline void frontier_raise(Frontier *frontier, uint32_t slot, uint64_t position) {
  clock_raise(&frontier->positions, slot, position);
}
static inline void frontier_join(Frontier *frontier, const Frontier *other) {
  clock_join(&frontier->positions, other->positions);
}
static inline bool frontier_covers(const Frontier *frontier, const Frontier *other) {
  return clock_covers(frontier->positions, other->positions, 0);
}
static inline void frontier_clear(Frontier *frontier) { clock_clear(&frontier->positions); }
static inline uint64_t frontier_at(const Frontier *frontier, uint32_t slot) {
  return clock_get(frontier->positions, slot);
}

#endif

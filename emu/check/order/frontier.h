/* frontier.h: a vector clock over queues, which says how many of each queue's tasks have been
 * passed. */
#ifndef CUEMU_CHECK_ORDER_FRONTIER_H
#define CUEMU_CHECK_ORDER_FRONTIER_H
#include <stdbool.h>
#include <stdint.h>

/* Zero is the empty frontier. */
typedef struct {
  uint32_t count;
  uint64_t *positions; /* by queue */
} Frontier;

void frontier_raise(Frontier *frontier, uint32_t slot, uint64_t position);
void frontier_join(Frontier *frontier, const Frontier *other);
bool frontier_covers(const Frontier *frontier, const Frontier *other);
void frontier_clear(Frontier *frontier);

static inline uint64_t frontier_at(const Frontier *frontier, uint32_t slot) {
  return slot < frontier->count ? frontier->positions[slot] : 0;
}

#endif

#include "emu/check/order/handovers.h"
#include "base/util.h"

typedef struct {
  uint32_t queue;
  uint64_t position;
  History learned;
} Handover;

static SpinLock lock;
static Handover recent[64];
static atomic_uint count;

static Handover *entry_for(const TaskRecord *launch) {
  for (Handover *at = recent; at < recent + smaller(count, COUNT_OF(recent)); at++)
    if (at->queue == launch->queue && at->position == launch->position) return at;
  Handover *oldest = &recent[count++ % COUNT_OF(recent)];
  /* What the queue's earlier launch has learned holds for this one too. */
  if (oldest->queue != launch->queue) history_clear(&oldest->learned);
  oldest->queue = launch->queue;
  oldest->position = launch->position;
  return oldest;
}

void handover_add(const TaskRecord *launch, const History *released) {
  spin_lock(&lock);
  history_join(&entry_for(launch)->learned, released);
  spin_unlock(&lock);
}

void handovers_before(const TaskOrder *task, History *history) {
  if (!count) return;
  spin_lock(&lock);
  for (const Handover *at = recent; at < recent + smaller(count, COUNT_OF(recent)); at++)
    if (frontier_at(task->after, at->queue) >= at->position) history_join(history, &at->learned);
  spin_unlock(&lock);
}

void handovers_forget(void) {
  spin_lock(&lock);
  for (Handover *at = recent; at < recent + smaller(count, COUNT_OF(recent)); at++)
    history_clear(&at->learned);
  count = 0;
  spin_unlock(&lock);
}

#include "emu/check/order/early_start.h"

/* No thread, warp or block has this key. */
static uint64_t wait_key(void) { return block_key(HOST_ACTOR) - 1; }

/* A predecessor that lets its dependents start before its own wait passes its overlap on to them.
 * This goes back only one step, since a GPU has room for few launches at a time. */
uint32_t early_start_overlap(const TaskRecord *task, uint32_t previous) {
  if (!task->starts_early) return 0;
  const TaskRecord *predecessor = task_record(previous);
  return predecessor && predecessor->triggers == TRIGGER_BEFORE_WAIT ? 2 : 1;
}

void early_start_wait(const Actor *actor) {
  if (!task_overlaps_any(actor->task)) return;
  History ended = {0};
  clock_raise(&ended.strong, wait_key(), actor->task->record->first_tick);
  order_acquire(actor->block, actor->rank, &ended);
  history_clear(&ended);
}

bool early_start_has_waited(const Actor *actor) {
  const Clock *clock = actor->block ? actor_thread(actor)->acquired.strong : NULL;
  return clock && clock_get(clock, wait_key()) >= actor->task->record->first_tick;
}

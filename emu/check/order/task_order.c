#include "emu/check/order/task_order.h"
#include "base/util.h"
#include "emu/check/order/ticks.h"

enum {
  RECORD_COUNT = 1 << 14,
  LONGEST_WALK = 64 /* records that are searched for a tight bound on unordered stamps */
};

static TaskRecord records[RECORD_COUNT];

void task_remember(const TaskRecord *record) { records[record->serial % RECORD_COUNT] = *record; }

const TaskRecord *task_record(uint32_t serial) {
  const TaskRecord *record = &records[serial % RECORD_COUNT];
  return serial && record->serial == serial ? record : NULL;
}

void task_note_trigger(const TaskOrder *task, uint8_t trigger) {
  uint8_t *triggers = &records[task->record->serial % RECORD_COUNT].triggers;
  if (!(__atomic_load_n(triggers, __ATOMIC_RELAXED) & trigger))
    __atomic_fetch_or(triggers, trigger, __ATOMIC_RELAXED);
}

bool task_follows(const TaskOrder *task, const TaskRecord *earlier) {
  if (task_overlaps(task, earlier)) return false;
  if (earlier->may_signal && (int32_t)(task->record->serial - earlier->met_host_at) > 0)
    return true;
  return earlier->queue == task->record->queue ||
         frontier_at(task->after, earlier->queue) >= earlier->position;
}

void task_allow_for_queue(TaskOrder *task, uint32_t last_started) {
  const TaskRecord *record = task_record(last_started);
  for (int steps = 0; record && !task_follows(task, record); steps++) {
    task->start = smaller(task->start, tick_stamp(steps < LONGEST_WALK ? record->first_tick : 1));
    record = steps < LONGEST_WALK ? task_record(record->previous) : NULL;
  }
}

#include "emu/check/order/task_order.h"
#include "base/util.h"
#include "emu/check/order/ticks.h"

enum {
  RECENT_TASKS = 512, /* that are searched for those of other host threads */
  LONGEST_WALK = 64   /* records that are searched for a tight bound on unordered stamps */
};

static TaskRecord records[REMEMBERED_TASKS];
static atomic_bool uses_other_devices;

bool tasks_use_other_devices(void) { return uses_other_devices; }

void task_remember(const TaskRecord *record) {
  if (record->device) uses_other_devices = true;
  records[record->serial % REMEMBERED_TASKS] = *record;
}

const TaskRecord *task_record_replaced_by(const TaskRecord *record) {
  const TaskRecord *old = &records[record->serial % REMEMBERED_TASKS];
  return old->serial ? old : NULL;
}

const TaskRecord *task_record(uint32_t serial) {
  const TaskRecord *record = &records[serial % REMEMBERED_TASKS];
  return serial && record->serial == serial ? record : NULL;
}

void task_note_trigger(const TaskOrder *task, uint8_t trigger) {
  uint8_t *triggers = &records[task->record->serial % REMEMBERED_TASKS].triggers;
  if (!(__atomic_load_n(triggers, __ATOMIC_RELAXED) & trigger))
    __atomic_fetch_or(triggers, trigger, __ATOMIC_RELAXED);
}

static bool has_signalled(const TaskOrder *task, const TaskRecord *earlier) {
  return earlier->may_signal && (int32_t)(task->record->serial - earlier->met_host_at) > 0;
}

static bool follows_in_this_run(const TaskOrder *task, const TaskRecord *earlier) {
  return earlier->queue == task->record->queue ||
         frontier_at(task->after, earlier->queue) >= earlier->position;
}

/* The device keeps interleaved tasks apart in either order, but not a task and the host's own code.
 * Races between two host threads' own accesses are left to other tools. */
bool task_follows(const TaskOrder *task, const TaskRecord *earlier) {
  if (task_overlaps(task, earlier)) return false;
  if (has_signalled(task, earlier)) return true;
  return follows_in_this_run(task, earlier) &&
         (submissions_include(&task->submitted_before, earlier) ||
          (task->record->kind == TASK_HOST) == (earlier->kind == TASK_HOST));
}

bool task_is_interleaved(const TaskOrder *task, const TaskRecord *earlier) {
  return task->record->kind != TASK_HOST && earlier->kind != TASK_HOST &&
         !submissions_include(&task->submitted_before, earlier) &&
         follows_in_this_run(task, earlier) && !has_signalled(task, earlier);
}

void task_allow_for_host_threads(TaskOrder *task) {
  if (!task->submitted_before.is_incomplete) return;
  task->interleaved_start = task->start;
  for (uint32_t back = 1; back <= RECENT_TASKS; back++) {
    const TaskRecord *record = task_record(task->record->serial - back);
    if (!record || submissions_include(&task->submitted_before, record)) continue;
    bool is_interleaved = task_is_interleaved(task, record);
    Stamp *start = is_interleaved ? &task->interleaved_start : &task->start;
    *start = smaller(*start, tick_stamp(record->first_tick));
    task->has_rivals = true;
    task->is_interleaved |= is_interleaved;
  }
}

void task_allow_for_queue(TaskOrder *task, uint32_t last_started) {
  const TaskRecord *record = task_record(last_started);
  for (int steps = 0; record && !task_follows(task, record); steps++) {
    task->start = smaller(task->start, tick_stamp(steps < LONGEST_WALK ? record->first_tick : 1));
    record = steps < LONGEST_WALK ? task_record(record->previous) : NULL;
  }
}

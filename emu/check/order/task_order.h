/* task_order.h: which launches, copies and host code happen before which.
 *
 * A task follows what its stream, events and the host's waits put before it, whatever happened to
 * finish first in this run. The waits are those that its own host thread knows of. */
#ifndef CUEMU_CHECK_ORDER_TASK_ORDER_H
#define CUEMU_CHECK_ORDER_TASK_ORDER_H
#include "emu/check/order/host_threads.h"
#include "emu/report/task_record.h"

enum { REMEMBERED_TASKS = 1 << 14 };

/* The checker's state of one task. */
typedef struct {
  const TaskRecord *record;
  const Frontier *after; /* what it follows */
  bool is_awaited;       /* everything that is submitted later will follow it */
  bool has_rivals;       /* at its start, some other task was not ordered before it */
  Stamp start;           /* all stamps below this are from tasks that are ordered before it */
  uint64_t tick;         /* of its own accesses, unless it is a launch; 0 before the first */
  uint32_t overlap;      /* it does not follow this many tasks before it; see early_start.h */
  Clock *predecessors;   /* of a launch: `after` by queue_key, which its releases pass on */
  History handed_over;   /* by the launches before it; see handovers.h */
  Submissions submitted_before;
  bool is_interleaved;         /* with some recent task */
  bool has_global_proxy_fence; /* some thread of the launch has run one; accessed atomically */
  Stamp interleaved_start;     /* if so, no stamp of such a task is below this */
} TaskOrder;

static inline bool task_overlaps_any(const TaskOrder *task) {
  return task->overlap || task->record->overlapped.last;
}

static inline bool task_overlaps(const TaskOrder *task, const TaskRecord *earlier) {
  const TaskSpan *span = &task->record->overlapped;
  if (earlier->queue == task->record->queue)
    return task->record->position - 1 - earlier->position < task->overlap;
  return earlier->queue == span->queue && span->first <= earlier->position &&
         earlier->position <= span->last;
}

/* Keeps a copy of the record of a task that begins. */
void task_remember(const TaskRecord *record);
/* The record that task_remember would drop for this one, or NULL. */
const TaskRecord *task_record_replaced_by(const TaskRecord *record);
/* Whether a launch has begun on any device but the first. */
bool tasks_use_other_devices(void);
/* NULL once the task is so old that it counts as ordered before everything. */
const TaskRecord *task_record(uint32_t serial);
/* Adds to the `triggers` of a running launch. */
void task_note_trigger(const TaskOrder *task, uint8_t trigger);
bool task_follows(const TaskOrder *task, const TaskRecord *earlier);
/* Whether it follows the earlier task only because their host threads happened to come in this
 * order. */
bool task_is_interleaved(const TaskOrder *task, const TaskRecord *earlier);
/* Allows for the recent tasks whose submission is not ordered before its own. */
void task_allow_for_host_threads(TaskOrder *task);
/* Lowers `task->start` for the tasks of one queue that it does not follow. `last_started` is the
 * serial of that queue's latest task. */
void task_allow_for_queue(TaskOrder *task, uint32_t last_started);

#endif

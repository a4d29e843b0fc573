/* A task's start: what it follows, what it may race with, and what the checks can forget by then.
 */
#include "base/invariant.h"
#include "base/run_options.h"
#include "emu/check/check.h"
#include "emu/check/order/early_start.h"
#include "emu/check/order/handovers.h"
#include "emu/execute/tasks/deferral.h"
#include "emu/execute/tasks/print.h"
#include "emu/execute/tasks/queue.h"
#include "emu/execute/tasks/timeline.h"
#include "emu/report/doubts.h"
#include "emu/report/limits.h"

enum { MOST_KEPT_TASKS = 1024 };

/* The work whose accesses have been forgotten to save memory. */
static Frontier forgotten;

/* For a task that follows all others. Unless the host has waited for them, it may yet submit one
 * that is unordered with them, and another host thread always may. Their history is then kept for
 * as long as memory and ticks allow. */
static void forget_history(const TaskOrder *order) {
  static unsigned kept;
  bool is_due = ++kept >= MOST_KEPT_TASKS || ticks_running_low();
  if (!is_due && host_threads_may_interleave(order->record)) return;
  queues.interval_round++;
  if (!queues_host_has_seen(order->after)) {
    bool would_lose = check_condense_history();
    if (!is_due && !ticks_have_many_owners()) return;
    if (would_lose) frontier_join(&forgotten, order->after);
  }
  kept = 0;
  check_forget_history();
}

/* Call this before the task's record replaces an old one. */
static void note_forgotten_rivals(const Task *task) {
  const TaskRecord *replaced = task_record_replaced_by(&task->record);
  if (replaced) frontier_raise(&forgotten, replaced->queue, replaced->position);
  if (!task->order.has_rivals || frontier_covers(&task->after, &forgotten)) return;
  doubt_note(DOUBT_FORGOTTEN_WORK);
  limit_reached(LIMIT_UNORDERED_TASKS);
}

/* A launch that starts early does not follow all that it comes after, and so passes nothing on. */
static void list_predecessors(TaskOrder *launch) {
  for (uint32_t slot = 1; !task_overlaps_any(launch) && slot < queues.count; slot++) {
    uint64_t position = frontier_at(launch->after, slot);
    if (position) clock_raise(&launch->predecessors, queue_key(slot), position);
  }
}

void queues_begin(Task *task) {
  INVARIANT(!task->started);
  INVARIANT(task->record.kind == TASK_HOST || queues_reached(&task->after));
  TaskOrder *order = &task->order;
  *order = (TaskOrder){&task->record, &task->after,
                       .is_awaited = task->awaited && !host_threads_may_interleave(&task->record),
                       .submitted_before = order->submitted_before};
  order->overlap = early_start_overlap(&task->record, queues.all[task->record.queue]->last_started);
  order->has_rivals = task_overlaps_any(order);
  for (uint32_t slot = 0; !order->has_rivals && slot < queues.count; slot++)
    if (slot != task->record.queue)
      order->has_rivals |= frontier_at(&task->after, slot) < queues.all[slot]->submitted;
  if (!order->has_rivals && !queues.running && task->record.kind != TASK_HOST && !emu_options.fast)
    forget_history(order);
  note_forgotten_rivals(task);
  order->start = tick_stamp(task->record.first_tick = ticks_now());
  for (uint32_t slot = 0; order->has_rivals && slot < queues.count; slot++)
    task_allow_for_queue(order, queues.all[slot]->last_started);
  task_allow_for_host_threads(order);
  if (order->has_rivals) handovers_before(order, &order->handed_over);
  if (task->record.kind == TASK_GRID) {
    Grid *grid = (Grid *)task;
    list_predecessors(order);
    claims_close(&grid->closed, order, grid->launch.kernel, grid->parameters);
  }
  task->started = true;
  if (!task->is_modelled) timeline_begin(task);
  deferral_task_begins(task);
  if (task->record.kind == TASK_CALLBACK) print_flush(&task->after);
  if (task->record.may_signal) {
    task->record.met_host_at = queues.last_serial;
    queues.interval_round++;
    host_threads_all_know(&task->after);
    queues_show_host(&task->after);
  }
  Queue *queue = queues.all[task->record.queue];
  task->record.previous = queue->last_started;
  queue->last_started = task->record.serial;
  task_remember(&task->record);
}

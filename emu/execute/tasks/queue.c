/* The host's side of the queues: submitting and waiting. */
#include "emu/execute/tasks/queue.h"
#include "base/invariant.h"
#include "base/os.h"
#include "base/run_options.h"
#include "emu/check/check.h"
#include "emu/execute/tasks/deferral.h"
#include "emu/execute/tasks/grid.h"
#include "emu/execute/tasks/host_turns.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/print.h"
#include "emu/execute/tasks/progress.h"
#include "emu/execute/tasks/timeline.h"
#include "emu/report/doubts.h"
#include "emu/report/limits.h"
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
  MAX_PENDING = 4096,
  MOST_CLOSED_QUEUES = 256,
  LONGEST_SPIN = 40000, /* in nanoseconds */
  MOST_MISSES = 4,
  WAITS_PER_RETRY = 64
};

Queues queues = {.lock = PTHREAD_MUTEX_INITIALIZER, .host_wakes = PTHREAD_COND_INITIALIZER};
_Thread_local Task *current_task;

static Frontier all_submitted; /* to any queue but the host's */

static Queue *append_queue(void) {
  Queue *queue = emu_alloc(sizeof *queue);
  queue->slot = queues.count;
  queues.all = emu_resize(queues.all, (queues.count + 1) * sizeof(Queue *));
  return queues.all[queues.count++] = queue;
}

Queue *queues_host(void) { return queues.count ? queues.all[HOST_QUEUE] : append_queue(); }

/* Every task costs time for each queue, so a program that keeps closing them without
 * waiting gets old ones again. Their order stays, which can hide a race but never invents one. */
static Queue *reusable_queue(const Frontier *seen) {
  static unsigned turn;
  Queue *closed[MOST_CLOSED_QUEUES];
  unsigned count = 0;
  for (uint32_t slot = 1; slot < queues.count; slot++) {
    Queue *queue = queues.all[slot];
    if (!queue->closed) continue;
    if (queue_is_within(queue, seen)) {
      frontier_clear(&queue->after);
      return queue;
    }
    if (count < COUNT_OF(closed)) closed[count++] = queue;
  }
  if (count < COUNT_OF(closed)) return NULL;
  doubt_note(DOUBT_FORGOTTEN_WORK);
  limit_reached(LIMIT_CLOSED_STREAMS);
  return closed[turn++ % count];
}

Queue *queue_new(StreamLabel label) {
  pthread_mutex_lock(&queues.lock);
  queues_host(); /* which has to be the first */
  Frontier seen = {0};
  host_knows(&seen);
  Queue *queue = reusable_queue(&seen);
  frontier_clear(&seen);
  if (!queue) queue = append_queue();
  queue->closed = false;
  queue->label = label;
  pthread_mutex_unlock(&queues.lock);
  return queue;
}

void queue_close(Queue *queue) {
  pthread_mutex_lock(&queues.lock);
  queue->closed = true;
  pthread_mutex_unlock(&queues.lock);
}

static bool reaches(const Frontier *frontier, TaskSpan span) {
  return frontier_at(frontier, span.queue) >= span.first;
}

/* An ordinary event has a marker of its own, after the span. */
static bool goes_beyond(const Frontier *frontier, TaskSpan span) {
  return frontier_at(frontier, span.queue) > span.last;
}

void queue_wait_for_trigger(Queue *queue, const Frontier *frontier, TaskSpan span) {
  pthread_mutex_lock(&queues.lock);
  if (!reaches(&queue->after, span))
    queue->overlapped = span;
  else if (!span.last && goes_beyond(frontier, queue->overlapped))
    queue->overlapped = (TaskSpan){0};
  if (!frontier_covers(&queue->after, frontier)) {
    queue->ends_with_launch = false;
    queue->has_new_waits = true;
    frontier_join(&queue->after, frontier);
  }
  pthread_mutex_unlock(&queues.lock);
}

void queue_wait_for(Queue *queue, const Frontier *frontier) {
  queue_wait_for_trigger(queue, frontier, (TaskSpan){0});
}

/* A frontier that includes a task includes all that the task follows. */
void queue_frontier(Queue *queue, Frontier *frontier) {
  pthread_mutex_lock(&queues.lock);
  if (queue->has_new_waits || !queue_is_within(queue, frontier))
    frontier_join(frontier, &queue->after);
  pthread_mutex_unlock(&queues.lock);
}

void device_frontier(Frontier *frontier) {
  pthread_mutex_lock(&queues.lock);
  frontier_join(frontier, &all_submitted);
  pthread_mutex_unlock(&queues.lock);
}

static bool has_finished(uint64_t slot, uint64_t position) {
  return slot == HOST_QUEUE || queues.all[slot]->finished >= position;
}

bool queues_reached(const Frontier *frontier) {
  return clock_all(frontier->positions, has_finished);
}

static bool is_satisfied(const Waiter *waiter) {
  if (waiter->skips_held_work && deferral_holds()) return true;
  return waiter->frontier ? queues_reached(waiter->frontier) : queues.pending <= MAX_PENDING / 2;
}

bool queues_host_is_blocked(void) {
  for (const Waiter *waiter = queues.waiters; waiter; waiter = waiter->next)
    if (!is_satisfied(waiter)) return true;
  return false;
}

void queues_wait_until(pthread_cond_t *condition, uint64_t nanoseconds_from_now) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  uint64_t nanoseconds = (uint64_t)until.tv_nsec + nanoseconds_from_now;
  until.tv_sec += (time_t)(nanoseconds / SECOND);
  until.tv_nsec = (long)(nanoseconds % SECOND);
  pthread_cond_timedwait(condition, &queues.lock, &until);
}

static void relax(void) {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

bool queues_spin(Spinner *spinner, const atomic_ullong *counter) {
  if (emu_is_repeatable() || !dispatch_has_spare_core()) return false;
  if (spinner->misses >= MOST_MISSES && ++spinner->misses % WAITS_PER_RETRY) return false;
  uint64_t before = *counter, until = os_nanoseconds() + LONGEST_SPIN;
  pthread_mutex_unlock(&queues.lock);
  bool is_locked = false;
  while (!is_locked && os_nanoseconds() < until) {
    relax();
    is_locked = *counter != before && pthread_mutex_trylock(&queues.lock) == 0;
  }
  if (!is_locked) pthread_mutex_lock(&queues.lock);
  spinner->misses = is_locked ? 0 : spinner->misses + 1;
  return true;
}

static void sleep_until_woken(void) {
  if (!progress_is_wanted) {
    pthread_cond_wait(&queues.host_wakes, &queues.lock);
    return;
  }
  queues_wait_until(&queues.host_wakes, PROGRESS_PERIOD);
  progress_draw();
}

/* A poll gives up once the device seems to be waiting for the host. */
typedef enum { POLL, WAIT, WAIT_AND_ORDER } WaitKind;

/* Whether the work has ended, or may be taken to have. */
static bool counts_as_reached(const Frontier *frontier) {
  if (queues_reached(frontier)) return true;
  if (!call_needs_no_results) deferral_end_series();
  if (deferral_holds()) deferral_skip_wait(frontier);
  return deferral_holds();
}

static bool await(const Frontier *frontier, WaitKind kind) {
  bool patient = kind != POLL;
  Waiter waiter = {frontier, kind == WAIT_AND_ORDER, call_needs_no_results, queues.waiters};
  if (frontier ? counts_as_reached(frontier) : is_satisfied(&waiter)) return true;
  queues.waiters = &waiter;
  if (emu_is_repeatable()) dispatch_wake();
  static Spinner spinner;
  queues_spin(&spinner, &queues.changes);
  while (!is_satisfied(&waiter)) {
    uint64_t stalls = queues.stalls, changes = queues.changes;
    if (patient)
      sleep_until_woken();
    else
      queues_wait_until(&queues.host_wakes, 50 * (uint64_t)MILLISECOND);
    bool waits_for_host = queues.callbacks_running || queues.stalls != stalls;
    if (!patient && changes == queues.changes && waits_for_host) break;
  }
  progress_wipe();
  Waiter **link = &queues.waiters;
  while (*link != &waiter) link = &(*link)->next;
  *link = waiter.next;
  return !frontier || counts_as_reached(frontier);
}

void queues_await_skipped(const Frontier *frontier) { await(frontier, WAIT_AND_ORDER); }

static uint32_t next_serial(void) {
  if (++queues.last_serial == 0) queues.last_serial = 1;
  return queues.last_serial;
}

void queues_put_in_place_of(Task *task, const Task *other) {
  task->record.serial = next_serial();
  task->record.queue = other->record.queue;
  task->record.stream = other->record.stream;
  task->record.position = other->record.position;
  task->awaited = other->awaited;
  frontier_join(&task->after, &other->after);
  task->record.submission = other->record.submission;
  task->record.host_thread = other->record.host_thread;
  submissions_copy(&task->order.submitted_before, &other->order.submitted_before);
}

void queues_enroll(Queue *queue, Task *task) {
  task->record.serial = next_serial();
  task->record.queue = queue->slot;
  task->record.stream = queue->label;
  task->record.position = ++queue->submitted;
  frontier_raise(&task->after, HOST_QUEUE, queues.all[HOST_QUEUE]->submitted);
  host_submits(&task->record, &task->after, &task->order.submitted_before);
}

void task_submit(Queue *queue, Task *task) {
  pthread_mutex_lock(&queues.lock);
  if (queues.pending >= MAX_PENDING && !dispatch_is_own_thread()) await(NULL, WAIT);
  queues.interval_round++;
  queues_enroll(queue, task);
  for (size_t i = 0; !emu_options.fast && i < COUNT_OF(task->claims); i++)
    claim_add(&task->record, task->claims[i]);
  /* A launch cannot overlap with one that the host has waited for. */
  task->record.starts_early &=
      queue->ends_with_launch && frontier_at(&task->after, queue->slot) + 1 < task->record.position;
  if (!reaches(&task->after, queue->overlapped)) task->record.overlapped = queue->overlapped;
  queue->overlapped = (TaskSpan){0};
  queue->ends_with_launch = task->record.kind == TASK_GRID;
  queue->has_new_waits = false;
  frontier_join(&task->after, &queue->after);
  frontier_join(&queue->after, &task->after);
  frontier_raise(&queue->after, queue->slot, task->record.position);
  frontier_raise(&all_submitted, queue->slot, task->record.position);
  bool follows_all = emu_options.defer_after && frontier_covers(&queue->after, &all_submitted);
  *(queue->last ? &queue->last->next : &queue->first) = task;
  queue->last = task;
  queues.pending++;
  queues.changes++;
  queues.submissions++;
  timeline_submit(task);
  NOTIFY(queued, task);
  deferral_task_is_queued(task, follows_all);
  host_turn_note_submission();
  dispatch_wake();
  pthread_mutex_unlock(&queues.lock);
}

void queue_log_call(const Queue *queue, WaitCall call) {
  if (emu_options.fast) return;
  pthread_mutex_lock(&queues.lock);
  call.queue = queue ? queue->slot : HOST_QUEUE;
  call.serial = queues.last_serial;
  wait_log_add(call);
  pthread_mutex_unlock(&queues.lock);
}

void queues_show_host(const Frontier *frontier) {
  frontier_join(&queues.host, frontier);
  timeline_await(frontier);
  print_flush(&queues.host);
}

void frontier_wait(const Frontier *frontier) {
  pthread_mutex_lock(&queues.lock);
  await(frontier, WAIT_AND_ORDER);
  host_has_waited_for(frontier);
  queues_show_host(frontier);
  pthread_mutex_unlock(&queues.lock);
}

static bool is_known_to_host(uint64_t slot, uint64_t position) {
  return slot == HOST_QUEUE || frontier_at(&queues.host, slot) >= position;
}

bool queues_host_has_seen(const Frontier *frontier) {
  return clock_all(frontier->positions, is_known_to_host);
}

bool frontier_poll(const Frontier *frontier) {
  pthread_mutex_lock(&queues.lock);
  if (!queues_host_has_seen(frontier)) doubt_note(DOUBT_HOST_POLLS);
  bool reached = emu_is_repeatable() ? await(frontier, POLL) : counts_as_reached(frontier);
  if (reached) {
    host_has_waited_for(frontier);
    queues_show_host(frontier);
  }
  pthread_mutex_unlock(&queues.lock);
  if (!reached) sched_yield();
  return reached;
}

void frontier_await(const Frontier *frontier) {
  pthread_mutex_lock(&queues.lock);
  await(frontier, WAIT);
  timeline_await(frontier);
  pthread_mutex_unlock(&queues.lock);
}

bool frontier_is_reached(const Frontier *frontier) {
  pthread_mutex_lock(&queues.lock);
  bool reached = queues_reached(frontier);
  pthread_mutex_unlock(&queues.lock);
  return reached;
}

void tasks_let_device_catch_up(void) {
  Frontier all = {0};
  device_frontier(&all);
  pthread_mutex_lock(&queues.lock);
  await(&all, POLL);
  pthread_mutex_unlock(&queues.lock);
  frontier_clear(&all);
}

void tasks_drain_at_exit(void) {
  if (dispatch_is_own_thread()) return;
  deferral_drop();
  Frontier all = {0};
  device_frontier(&all);
  frontier_wait(&all);
  frontier_clear(&all);
}

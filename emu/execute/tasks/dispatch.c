/* The device's side of the queues: which thread runs which task, and when. */
#include "base/invariant.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/execute/tasks/choice.h"
#include "emu/execute/tasks/deferral.h"
#include "emu/execute/tasks/grid.h"
#include "emu/execute/tasks/last_thread.h"
#include "emu/execute/tasks/progress.h"
#include "emu/execute/tasks/queue.h"
#include "emu/execute/tasks/run.h"
#include "emu/execute/tasks/steering.h"
#include "emu/report/doubts.h"
#include <signal.h>
#include <string.h>

/* Under a repeatable schedule the device waits for the host to block, so that it always sees the
 * same tasks. A host that never blocks must not starve it, nor a slow callback. */
#define HOST_PATIENCE ((uint64_t)SECOND)
#define CALLBACK_PATIENCE (100 * (uint64_t)MILLISECOND)
/* How long everything has to stand still to be a deadlock; longer if a host thread might yet help.
 */
#define DEADLOCK_AFTER ((uint64_t)SECOND / 2)
#define DEADLOCK_WITH_HOST_THREADS (10 * (uint64_t)SECOND)

static pthread_cond_t worker_wakes = PTHREAD_COND_INITIALIZER;
static pthread_cond_t callback_wakes = PTHREAD_COND_INITIALIZER;
static unsigned workers, idle_workers, stuck_workers;
static unsigned spinning_workers; /* they count as idle, and watch `wakes` */
static atomic_ullong wakes;
static uint64_t alarm_at; /* when some idle worker will look again by itself; 0 for never */
static bool has_callback_thread, runs_freely;
static unsigned long_tasks; /* of those that are running */
static uint64_t still_since, still_changes;
static _Atomic DeviceHealth health;
static _Thread_local bool is_own_thread;
static WorkerBodies bodies;

void tasks_use_workers(WorkerBodies given) { bodies = given; }

DeviceHealth device_health(void) { return health; }
void device_fail(DeviceHealth failure) {
  atomic_compare_exchange_strong(&health, &(DeviceHealth){DEVICE_HEALTHY}, failure);
}
bool dispatch_is_own_thread(void) { return is_own_thread; }

static void *start_thread(void *body) {
  is_own_thread = true;
  (*(void (*const *)(void))body)();
  return NULL;
}

static void spawn(void (*const *body)(void)) {
  /* Interrupts go to the program's own threads. */
  sigset_t interrupts, before;
  sigemptyset(&interrupts);
  sigaddset(&interrupts, SIGINT);
  sigaddset(&interrupts, SIGTERM);
  sigaddset(&interrupts, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &interrupts, &before);
  pthread_t thread;
  int error = pthread_create(&thread, NULL, start_thread, (void *)body);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error) emu_fail("cannot start a worker thread: %s; try a smaller --jobs", strerror(error));
  pthread_detach(thread);
}

static Task *ready_head(const Queue *queue) {
  Task *task = queue->first;
  if (task && !task->is_ready) task->is_ready = queues_reached(&task->after);
  return task && task->is_ready ? task : NULL;
}

static bool may_run(void) {
  return !emu_is_repeatable() || runs_freely || queues_host_is_blocked();
}

static void release(Task *task) {
  queues.running--;
  long_tasks -= task->is_long;
  queues.changes++;
  task_clear_order(task);
  task->release(task);
}

static void pass_on(Queue *queue, Task *task, Task *successor) {
  queues_put_in_place_of(successor, task);
  successor->next = task->next;
  queue->first = successor;
  if (queue->last == task) queue->last = successor;
  release(task);
  dispatch_wake();
}

static void finish(Task *task) {
  Queue *queue = queues.all[task->record.queue];
  if (task->is_nested) {
    release(task);
    return;
  }
  Task *successor = task->successor ? task->successor(task) : NULL;
  if (successor) {
    pass_on(queue, task, successor);
    return;
  }
  INVARIANT(queue->first == task && queue->finished + 1 == task->record.position);
  queue->first = task->next;
  if (!queue->first) queue->last = NULL;
  queue->finished = task->record.position;
  if (--queues.pending == 0) runs_freely = false;
  release(task);
  for (const Waiter *waiter = queues.waiters; waiter; waiter = waiter->next)
    if (!waiter->frontier || queues_reached(waiter->frontier))
      pthread_cond_broadcast(&queues.host_wakes);
}

static void begin(Task *task) {
  queues_begin(task);
  queues.running++;
}

static void run_callbacks(void) {
  pthread_mutex_lock(&queues.lock);
  for (;;) {
    Task *task = NULL;
    for (uint32_t slot = 1; slot < queues.count && !task; slot++) {
      Task *head = queues.all[slot]->first;
      if (head && head->started && head->record.kind == TASK_CALLBACK) task = head;
    }
    if (!task) {
      pthread_cond_wait(&callback_wakes, &queues.lock);
      continue;
    }
    pthread_mutex_unlock(&queues.lock);
    current_task = task;
    if (health == DEVICE_HEALTHY || task->runs_after_failure) task->run(task);
    current_task = NULL;
    pthread_mutex_lock(&queues.lock);
    queues.callbacks_running--;
    finish(task);
    dispatch_wake();
  }
}

static void hand_to_callback_thread(Task *task) {
  static void (*const body)(void) = run_callbacks;
  doubt_note(DOUBT_HOST_THREADS);
  if (!has_callback_thread) spawn(&body);
  has_callback_thread = true;
  begin(task);
  queues.callbacks_running++;
  pthread_cond_signal(&callback_wakes);
  uint64_t until = os_nanoseconds() + CALLBACK_PATIENCE;
  for (uint64_t now;
       emu_is_repeatable() && queues.callbacks_running && (now = os_nanoseconds()) < until;)
    queues_wait_until(&worker_wakes, until - now);
}

bool dispatch_has_spare_core(void) {
  static unsigned cores;
  if (!cores) cores = os_processor_count();
  return larger(1, workers - idle_workers + spinning_workers) < cores;
}

static void wake_one_worker(void) {
  wakes++;
  if (spinning_workers) return;
  if (idle_workers || workers == emu_options.jobs) {
    pthread_cond_signal(&worker_wakes);
    return;
  }
  workers++;
  spawn(&bodies.serve);
}

/* When a worker could next take something from this queue: 0 for now, UINT64_MAX for never. A busy
 * worker asks because its blocks wait for something, so it is not kept waiting itself.
 *
 * With checks, short tasks run one after another. A race between streams is found in any order, but
 * this way its report and the program's output are the same in each run. */
static uint64_t available_at(const Queue *queue, bool is_busy) {
  Task *task = ready_head(queue);
  if (!task) return UINT64_MAX;
  if (!task->started)
    return is_busy || emu_options.fast || task->record.kind == TASK_CALLBACK ||
                   queues.running == queues.callbacks_running + long_tasks
               ? 0
               : UINT64_MAX;
  return task->record.kind == TASK_GRID ? grid_wants_help_at((Grid *)task) : UINT64_MAX;
}

void dispatch_wake(void) {
  for (uint32_t slot = 1; slot < queues.count; slot++) {
    uint64_t at = available_at(queues.all[slot], false);
    if (at == UINT64_MAX || (alarm_at && alarm_at <= at)) continue;
    wake_one_worker();
    /* Each worker that joins a large grid calls two more. */
    if (!at && queues.all[slot]->first->started) wake_one_worker();
    return;
  }
  if (emu_is_repeatable()) pthread_cond_signal(&worker_wakes);
}

/* The oldest task that is available now, or a random one. Else sets `*retry_at`. */
static Task *next_task(uint64_t now, bool is_busy, uint64_t *retry_at) {
  static ChoiceStream stream;
  if (!stream) stream = mix_bits(emu_options.seed + 1);
  Task *chosen = NULL, *held = NULL;
  uint32_t candidates = 0;
  for (uint32_t slot = 1; slot < queues.count; slot++) {
    uint64_t at = available_at(queues.all[slot], is_busy);
    *retry_at = smaller(*retry_at, at);
    if (at > now) continue;
    Task *task = queues.all[slot]->first;
    if (steering.holds_task && steering.holds_task(task)) {
      held = task;
      continue;
    }
    candidates++;
    if (!chosen || (emu_options.schedule == SCHEDULE_RANDOM
                        ? choose(CHOICE_TASK, candidates, &stream) == 0
                        : (int32_t)(task->record.serial - chosen->record.serial) < 0))
      chosen = task;
  }
  return chosen ? chosen : held;
}

static void idle_until(uint64_t now, uint64_t retry_at) {
  bool held_back = !may_run() && queues.pending;
  uint64_t changes = queues.changes;
  if (held_back) retry_at = now + HOST_PATIENCE;
  idle_workers++;
  if (retry_at == UINT64_MAX) {
    pthread_cond_wait(&worker_wakes, &queues.lock);
  } else {
    alarm_at = held_back ? 0 : retry_at;
    queues_wait_until(&worker_wakes, retry_at - now);
    alarm_at = 0;
  }
  idle_workers--;
  if (held_back && changes == queues.changes && os_nanoseconds() >= retry_at) runs_freely = true;
}

static bool spin_for_work(void) {
  static _Thread_local Spinner spinner;
  idle_workers++;
  spinning_workers++;
  bool spun = queues_spin(&spinner, &wakes);
  spinning_workers--;
  idle_workers--;
  return spun;
}

Task *tasks_take(bool wait) {
  pthread_mutex_lock(&queues.lock);
  Task *task;
  for (bool has_spun = false;;) {
    uint64_t now = os_nanoseconds(), retry_at = UINT64_MAX;
    task = may_run() ? next_task(now, !wait, &retry_at) : NULL;
    if (task && task->record.kind == TASK_CALLBACK)
      hand_to_callback_thread(task);
    else if (task || !wait)
      break;
    else if (!(has_spun = !has_spun && spin_for_work()))
      idle_until(now, retry_at);
  }
  if (task) {
    if (!task->started) begin(task);
    if (task->record.kind == TASK_GRID) grid_join((Grid *)task);
    dispatch_wake();
  }
  pthread_mutex_unlock(&queues.lock);
  return task;
}

void tasks_leave(Task *task) {
  pthread_mutex_lock(&queues.lock);
  Grid *grid = task->record.kind == TASK_GRID ? (Grid *)task : NULL;
  if (!grid || (grid_leave(grid) && !deferral_interrupts(grid))) finish(task);
  pthread_mutex_unlock(&queues.lock);
}

static void *run_nested(void *task) {
  is_own_thread = true;
  bodies.run_alone(task);
  return NULL;
}

/* The caller is on a fiber's small stack, and its block's state is thread-local. */
void tasks_run_nested(Task *parent, Task *child) {
  pthread_mutex_lock(&queues.lock);
  child->is_nested = true;
  queues_put_in_place_of(child, parent);
  begin(child);
  if (child->record.kind == TASK_GRID) grid_join((Grid *)child);
  pthread_mutex_unlock(&queues.lock);
  pthread_t thread;
  int error = pthread_create(&thread, NULL, run_nested, child);
  if (error) emu_fail("cannot start a thread for a child launch: %s", strerror(error));
  pthread_join(thread, NULL);
}

void tasks_host_is_polling(void) {
  if (!emu_is_repeatable()) return;
  pthread_mutex_lock(&queues.lock);
  runs_freely = queues.pending > 0;
  dispatch_wake();
  pthread_mutex_unlock(&queues.lock);
}

void tasks_note_long(Task *task) {
  if (task->is_long) return;
  pthread_mutex_lock(&queues.lock);
  if (!task->is_long) long_tasks++;
  task->is_long = true;
  dispatch_wake();
  pthread_mutex_unlock(&queues.lock);
}

void tasks_worker_stalled(void) {
  atomic_fetch_add_explicit(&queues.stalls, 1, memory_order_relaxed);
}

unsigned dispatch_own_threads(void) { return workers + has_callback_thread + announcer_is_running; }

CallingThreads calling_threads;

static bool some_host_thread_is_free(void) {
  unsigned waiting = 0;
  for (const Waiter *waiter = queues.waiters; waiter; waiter = waiter->next) waiting++;
  if (calling_threads.others_are_idle) return calling_threads.count != waiting;
  return os_thread_count() != dispatch_own_threads() + threads_after_main + waiting;
}

bool task_is_alone(const Task *task) {
  pthread_mutex_lock(&queues.lock);
  bool is_alone = false;
  for (const Waiter *waiter = queues.waiters; waiter; waiter = waiter->next)
    is_alone |= waiter->orders &&
                frontier_at(waiter->frontier, task->record.queue) >= task->record.position;
  for (uint32_t slot = 0; slot < queues.count; slot++)
    is_alone &= slot == task->record.queue ||
                frontier_at(&task->after, slot) >= queues.all[slot]->submitted;
  is_alone &= !task_overlaps_any(&task->order) && !(task->next && task->next->record.starts_early);
  is_alone = is_alone && !host_threads_may_interleave(&task->record) && !some_host_thread_is_free();
  pthread_mutex_unlock(&queues.lock);
  return is_alone;
}

bool tasks_worker_is_stuck(bool stuck, bool was_stuck) {
  pthread_mutex_lock(&queues.lock);
  stuck_workers += (unsigned)stuck - (unsigned)was_stuck;
  uint64_t now = os_nanoseconds();
  bool still = stuck && was_stuck && stuck_workers + idle_workers == workers &&
               !queues.callbacks_running && queues_host_is_blocked() &&
               still_changes == queues.changes;
  if (!still) {
    still_since = now;
    still_changes = queues.changes;
  }
  bool dead = now - still_since > DEADLOCK_AFTER &&
              (now - still_since > DEADLOCK_WITH_HOST_THREADS || !some_host_thread_is_free());
  pthread_mutex_unlock(&queues.lock);
  return dead;
}

/* task.h: queues of work, and the order between them.
 *
 * A stream is a queue of tasks. Each task has a frontier, which says how far every queue has to
 * have got before the task may start. The checker takes the same frontier as the task's order.
 *
 * Once a host thread has waited for a task, all that it submits later follows that task, and so
 * does the work of the threads that it synchronises with (emu/check/order/host_threads.h). A
 * callback may signal the host in ways that cuemu cannot see, so the beginning of such a callback
 * counts as a wait by all threads. */
#ifndef CUEMU_TASK_H
#define CUEMU_TASK_H
#include "emu/check/order/task_order.h"
#include "emu/check/order/wait_log.h"
#include "emu/check/races/claims.h"
#include <stdatomic.h>

typedef struct Queue Queue;

/* See timeline.h. */
typedef enum { VIEW_OF_EVENTS, VIEW_OF_PROFILERS, TIMELINE_VIEWS } TimelineView;

typedef struct Task {
  TaskRecord record;
  void (*run)(struct Task *task);     /* not called for a grid, nor once the device has failed */
  void (*release)(struct Task *task); /* frees it, at its end */
  bool awaited;                       /* all that is submitted later will be ordered after it */
  bool runs_after_failure;
  Claim claims[2]; /* what it accesses without leaving stamps */
  /* Called at its end, with the queues locked. The task that it returns, if any, takes its place.
   */
  struct Task *(*successor)(struct Task *task);
  void *family; /* for `successor` to use */
  bool is_nested;

  Frontier after;
  bool is_ready; /* `after` has been reached */
  bool started;
  uint64_t correlation; /* under --timeline, the number of the call that submitted it; else 0 */
  double modelled_start[TIMELINE_VIEWS];
  uint64_t series;      /* see deferral.h; 0 for none */
  bool only_takes_time; /* it reads the clocks for an event, and does nothing else */
  bool is_modelled;     /* it has got its modelled time before its end */
  atomic_bool is_long;  /* see tasks_note_long */
  TaskOrder order;      /* the checker's state; its submissions are known before the task starts */
  struct Task *next;
} Task;

/* The task that this thread is carrying out, unless that is a grid. */
extern _Thread_local Task *current_task;

Queue *queue_new(StreamLabel label);
/* Its tasks still run. */
void queue_close(Queue *queue);
/* Makes the queue's future tasks wait. */
void queue_wait_for(Queue *queue, const Frontier *frontier);
/* The same for a programmatic event, which `span` leads up to. The next task may overlap those. */
void queue_wait_for_trigger(Queue *queue, const Frontier *frontier, TaskSpan span);
/* These add to `frontier` everything submitted so far: to one queue, or to all. */
void queue_frontier(Queue *queue, Frontier *frontier);
void device_frontier(Frontier *frontier);
/* Takes the task over. Blocks while too many are pending. */
void task_submit(Queue *queue, Task *task);

/* Enters a call in the log of waits. `queue` is that of its stream, or NULL. */
void queue_log_call(const Queue *queue, WaitCall call);

/* The thread synchronises: these order the frontier before all that it does later. */
void frontier_wait(const Frontier *frontier);
bool frontier_poll(const Frontier *frontier);
/* The same wait and the same test, ordering nothing. */
void frontier_await(const Frontier *frontier);
bool frontier_is_reached(const Frontier *frontier);
/* Waits for all work, unless that seems to be waiting for the host. This orders nothing. */
void tasks_let_device_catch_up(void);
void tasks_drain_at_exit(void);

typedef enum {
  DEVICE_HEALTHY,
  DEVICE_ASSERTED,
  DEVICE_TRAPPED,
  DEVICE_ILLEGAL_ADDRESS,
  DEVICE_MISALIGNED_ADDRESS,
  DEVICE_INVALID_PC
} DeviceHealth;
/* The first failure lasts to the end of the run, and all later work is skipped. */
DeviceHealth device_health(void);
void device_fail(DeviceHealth failure);

/* ---- For the checks ---- */

/* Whether nothing can ever be unordered with this running task: the host's only thread is waiting
 * for it, and no other queue has work that it does not follow. */
bool task_is_alone(const Task *task);

/* The host is polling memory, so the device has to get on. */
void tasks_host_is_polling(void);

/* ---- For workers ---- */

typedef struct {
  void (*serve)(void);           /* takes tasks from the queues for ever */
  void (*run_alone)(Task *task); /* runs one task to its end, and nothing else */
} WorkerBodies;

/* Says what the threads that the queues start should run. Call it before the first task is
 * submitted.
 */
void tasks_use_workers(WorkerBodies bodies);

/* Returns a task that is ready, or a running grid that could use one more worker. With `wait`, it
 * waits until there is one. */
Task *tasks_take(bool wait);
/* Ends what tasks_take began. The last worker to leave a task finishes it. */
void tasks_leave(Task *task);
/* From a thread of `parent`: runs `child` in its place in the order, to its end, and releases it.
 */
void tasks_run_nested(Task *parent, Task *child);
/* A worker tells whether all its blocks spin in vain. Returns true if the device is deadlocked. */
bool tasks_worker_is_stuck(bool stuck, bool was_stuck);
/* A worker tells that a block of this running task has done much work and is not through. Other
 * tasks may then start beside it. */
void tasks_note_long(Task *task);
/* A worker tells that a block is waiting for something outside it. */
void tasks_worker_stalled(void);

#endif

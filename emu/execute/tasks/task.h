/* task.h: queues of work, and the order between them.
 *
 * A frontier says how far each queue has to have got. It is both what a task waits for and what it
 * is ordered after, whatever happened to finish first. The host counts as one thread: once any host
 * thread has waited for a task, everything submitted later follows it. We cannot see a callback
 * signal the host, so the beginning of one that may counts as such a wait, for itself too. */
#ifndef CUEMU_TASK_H
#define CUEMU_TASK_H
#include "abi/abi.h"

typedef struct Queue Queue;

/* Zero is the empty frontier. */
typedef struct {
  uint32_t count;
  uint64_t *positions; /* by queue */
} Frontier;

void frontier_join(Frontier *frontier, const Frontier *other);
void frontier_clear(Frontier *frontier);

typedef enum {
  TASK_GRID,
  TASK_WORK,     /* a function that a worker runs, such as a copy */
  TASK_CALLBACK, /* the user's function, on the callback thread */
  TASK_HOST      /* the host's own code between two API calls; never submitted */
} TaskKind;

/* What a report needs to know about a task, even one long gone. */
typedef struct {
  uint32_t serial, previous; /* `previous` ran before it in the same queue */
  uint32_t queue;
  bool may_signal;      /* a callback that can tell the host that it runs */
  uint32_t met_host_at; /* of such a one: the last serial that was given out before it began */
  TaskKind kind;
  uint64_t position, first_tick;
  const char *name; /* of the kernel, or of the API call */
  const CuemuSite *call_site;
  const CuemuModule *module; /* NULL if its stamps hold host sites */
  CuemuDim grid_dim, block_dim;
} TaskRecord;

typedef struct Task {
  TaskRecord record;
  void (*run)(struct Task *task);     /* not called for a grid, nor once the device has failed */
  void (*release)(struct Task *task); /* frees it, at its end */
  bool awaited;                       /* all that is submitted later will be ordered after it */
  bool runs_after_failure;
  /* Called at its end, with the queues locked. The task that it returns, if any, takes its place.
   */
  struct Task *(*successor)(struct Task *task);
  void *family; /* for `successor` to use */
  bool is_nested;

  Frontier after;
  bool is_ready; /* `after` has been reached */
  bool started;
  bool has_rivals; /* at its start, some other task was not ordered before it */
  Stamp start;     /* all stamps below this are from tasks that are ordered before it */
  uint64_t tick;   /* of its own accesses, unless it is a grid; 0 before the first */
  struct Task *next;
} Task;

/* The task that this thread is carrying out, unless that is a grid. */
extern _Thread_local Task *current_task;

Queue *queue_new(void);
/* Its tasks still run. */
void queue_close(Queue *queue);
/* Makes the queue's future tasks wait. */
void queue_wait_for(Queue *queue, const Frontier *frontier);
/* These add to `frontier` everything submitted so far: to one queue, or to all. */
void queue_frontier(Queue *queue, Frontier *frontier);
void device_frontier(Frontier *frontier);
/* Takes the task over. Blocks while too many are pending. */
void task_submit(Queue *queue, Task *task);

/* The host synchronises: these order the frontier before all that it does later. */
void frontier_wait(const Frontier *frontier);
bool frontier_poll(const Frontier *frontier);
/* The same wait and the same test, ordering nothing. */
void frontier_await(const Frontier *frontier);
bool frontier_is_reached(const Frontier *frontier);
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

/* NULL once it is so old that it counts as ordered before everything. */
const TaskRecord *task_record(uint32_t serial);
bool task_follows(const Task *task, const TaskRecord *earlier);
/* Whether nothing can ever be unordered with this running task: the host's only thread is waiting
 * for it, and no other queue has work that it does not follow. */
bool task_is_alone(const Task *task);

/* The host's current stretch of code, or NULL if it has waited for all work. Unless it is NULL, the
 * queues are locked until host_stretch_leave. */
Task *host_stretch_enter(void);
void host_stretch_leave(void);
/* The host is polling memory, so the device has to get on. */
void tasks_host_is_polling(void);

/* ---- For workers ---- */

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
/* A worker tells that a block is waiting for something outside it. */
void tasks_worker_stalled(void);

#endif

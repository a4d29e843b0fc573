/* queue.h: the state that queue.c (the host's side), dispatch.c (the device's side) and
 * task_start.c share. All of it is guarded by `queues.lock`. */
#ifndef CUEMU_QUEUE_H
#define CUEMU_QUEUE_H
#include "emu/execute/tasks/task.h"
#include <pthread.h>
#include <stdatomic.h>

enum { HOST_QUEUE = 0 };

struct Queue {
  uint32_t slot;
  StreamLabel label;
  bool closed;
  bool ends_with_launch; /* and has been told to wait for nothing new since */
  bool has_new_waits;    /* since its last task was submitted */
  Frontier after;        /* what its next task will follow */
  TaskSpan overlapped;   /* for its next task; see TaskRecord */
  Task *first, *last;
  uint64_t submitted, finished;
  uint32_t last_started;           /* a serial */
  uint64_t lending_series, lender; /* see deferral.h; the second is the number of a launch */
};

typedef struct Waiter {
  const Frontier *frontier; /* NULL: waits for room in the queues */
  bool orders;              /* it will not give up, and its later work will follow the frontier */
  bool skips_held_work;     /* see deferral.h */
  struct Waiter *next;
} Waiter;

typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t host_wakes;
  Queue **all;
  uint32_t count, last_serial;
  Frontier host; /* what any host thread has waited for */
  atomic_ullong submissions;
  uint64_t interval_round; /* when it changes, every thread begins a new interval of host code */
  Waiter *waiters;
  uint32_t pending, running, callbacks_running;
  atomic_ullong changes; /* counts submissions and completions */
  atomic_ullong stalls;
} Queues;

extern Queues queues;

bool queues_reached(const Frontier *frontier);
/* Whether some host thread has waited for the frontier, and noting that one has. */
bool queues_host_has_seen(const Frontier *frontier);
void queues_show_host(const Frontier *frontier);
bool queues_host_is_blocked(void);
void queues_wait_until(pthread_cond_t *condition, uint64_t nanoseconds_from_now);
/* Waits for work that the host has been told is over. */
void queues_await_skipped(const Frontier *frontier);
/* How often a thread has lately spun in vain. */
typedef struct {
  unsigned misses;
} Spinner;
/* Sleeping and waking take longer than a small launch, so a thread first watches the counter for a
 * moment, with the queues unlocked. False if that has not been worth it lately. */
bool queues_spin(Spinner *spinner, const atomic_ullong *counter);
/* Gives the task a serial, the next position in the queue, and the order of this host thread. */
void queues_enroll(Queue *queue, Task *task);
/* Whether `seen` includes all the queue's tasks. */
static inline bool queue_is_within(const Queue *queue, const Frontier *seen) {
  return frontier_at(seen, queue->slot) == queue->submitted;
}
static inline void task_clear_order(Task *task) {
  frontier_clear(&task->after);
  clock_clear(&task->order.predecessors);
  history_clear(&task->order.handed_over);
  submissions_clear(&task->order.submitted_before);
}
/* Gives the task a serial of its own, and the other's place among the queues. */
void queues_put_in_place_of(Task *task, const Task *other);
/* Gives the task its place in time, just before it runs. */
void queues_begin(Task *task);
/* The queue of the host's own code. */
Queue *queues_host(void);

/* Tells the device's threads that there may be something new to do. */
void dispatch_wake(void);
bool dispatch_is_own_thread(void);
/* How many lasting threads cuemu has started. The caller holds the lock of the queues. */
unsigned dispatch_own_threads(void);

/* A launch's inputs need no stamps while no thread can submit a rival, which makes it many times
 * faster. NumPy and notebooks always have idle threads, so under Python only those count that have
 * called CUDA. */
typedef struct {
  atomic_uint count;
  atomic_bool others_are_idle;
} CallingThreads;
extern CallingThreads calling_threads;
/* Whether the workers that are awake leave a core for the host. */
bool dispatch_has_spare_core(void);

#endif

/* host_threads.h: the order between the program's own threads.
 *
 * Each host thread has a view: the tasks that it knows to have been submitted, and those that it
 * knows to have finished. Threads pass their views on through mutexes, atomics and whatever else
 * compiled host code reports (abi/host_sync.h).
 *
 * Code that cuemu did not compile reports nothing. While a thread is inside such code, or was
 * called by it, it therefore knows all that any thread knows, and passes its view to everyone who
 * synchronises at all. Every approximation here adds order, so it can hide a race but never invents
 * one. */
#ifndef CUEMU_CHECK_ORDER_HOST_THREADS_H
#define CUEMU_CHECK_ORDER_HOST_THREADS_H
#include "emu/check/order/frontier.h"
#include "emu/report/task_record.h"

/* The submissions that happen before that of one task. */
typedef struct {
  uint64_t all_up_to;
  Frontier by_thread;
  Frontier inherited; /* those of them that its thread knew of when it started */
  bool is_incomplete; /* some earlier submission is not among them */
} Submissions;

/* `to` has to be empty. */
void submissions_copy(Submissions *to, const Submissions *from);
void submissions_clear(Submissions *submissions);

static inline bool submissions_include(const Submissions *known, const TaskRecord *task) {
  return task->submission <= known->all_up_to ||
         task->submission <= frontier_at(&known->by_thread, task->host_thread);
}

/* The calling thread submits a task, or begins an interval of its own code. This numbers the
 * submission, and adds to `after` what the thread knows to have finished. */
void host_submits(TaskRecord *task, Frontier *after, Submissions *before);
void host_has_waited_for(const Frontier *finished);
/* Adds what the calling thread knows to have finished. Returns false if another thread has
 * submitted work that this one does not know of. */
bool host_knows(Frontier *finished);
/* A number that changes when the calling thread has learnt something or passed its view on. */
uint64_t host_view_version(void);

/* For what reaches other threads through the device. All submissions so far happen before all
 * later ones; and from now on, every thread knows `finished`. */
void host_threads_meet(void);
void host_threads_all_know(const Frontier *finished);
/* Whether a thread that the program has started is still running. */
bool host_threads_are_running(void);
/* Whether some submission, past or future, may be unordered with that of the task. */
bool host_threads_may_interleave(const TaskRecord *task);

#endif

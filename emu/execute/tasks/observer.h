/* observer.h: listening to what the device does, for traces, counts and recordings.
 *
 * Add an observer from a constructor of priority 103 or later, and only if its option was given.
 * Any function may be NULL. Those about a block are called on its worker, so several may run at
 * once. To hear of findings, add a Listener too. */
#ifndef CUEMU_EXECUTE_TASKS_OBSERVER_H
#define CUEMU_EXECUTE_TASKS_OBSERVER_H
#include "abi/assignments.h"
#include "emu/check/races/access.h"
#include "emu/execute/tasks/grid.h"
#include "emu/report/listener.h"

typedef struct Block Block;

typedef struct {
  const Access *access;
  uint32_t how; /* as for __cuemu_atomic */
  uint64_t operand, old;
  uint32_t order;
  bool changes; /* the value in memory */
} AtomicEvent;

typedef struct {
  const CuemuNamedLocal *local;
  uint64_t bits;
  bool is_known;
} Assignment;

typedef struct {
  Task *task;
  const void *to, *from; /* `from` is NULL for a memset */
  uint64_t bytes;
} TransferEvent;

typedef struct Observer {
  /* On the host, around the making and submitting of a valid launch of a kernel or a whole graph.
   */
  void (*submitting)(bool is_graph);
  void (*submitted)(bool is_graph);
  /* On the submitting thread, with the queues locked. */
  void (*queued)(Task *task);
  /* On the launching thread. It may set `grid->observed`, to hear of each access. It must then
   * set `grid->followed` too, or give each block a `step_log`, and hear only of what that lacks. */
  void (*launched)(Grid *grid);
  /* With the queues locked: before the first block, and after the last. */
  void (*grid_begins)(Grid *grid);
  void (*grid_ends)(Grid *grid);
  /* Also locked: it needs its modelled time now, from its early blocks or from its lender. */
  void (*grid_is_foreseen)(Grid *grid);
  /* Device code has made an atomic, printed a text or read the clock. Atomics are told only from
   * checked code, and with their address locked. */
  void (*applied)(const AtomicEvent *atomic);
  void (*printed)(const PrintBuffer *text);
  void (*read_clock)(Block *block);
  /* A copy or a memset is over. The queues are locked. */
  void (*transferred)(const TransferEvent *transfer);
  /* The same for the work of a library, such as cuBLAS, that needed no launch. */
  void (*ran_routine)(Task *task);
  /* The remaining ones are for observed grids only. */
  void (*block_begins)(Block *block);
  void (*block_ends)(Block *block);
  /* To shared or global memory, just after it was carried out. */
  void (*accessed)(const Access *access);
  /* The running thread has set a variable, in code that was built with --cuemu-locals. */
  void (*assigned)(const Assignment *assignment);
  /* The running thread enters a loop. */
  void (*loop_begins)(uint32_t site);
  /* The running thread jumps back to the top of a loop. */
  void (*looped)(uint32_t site);
  /* It passes a site of abi/work.h, in a block that `tells_outcomes`. */
  void (*branched)(uint32_t site);
  /* The running thread has arrived at __syncthreads; then all have. */
  void (*arrived)(Block *block);
  void (*barrier_opens)(Block *block);
  struct Observer *next;
} Observer;

extern Observer *observers;
/* Whether some observer has an `applied`, so that every atomic has to take the slow path. */
extern bool observers_hear_atomics;
void observer_add(Observer *observer);

#define NOTIFY(event, argument)                                                                    \
  for (const Observer *observer = observers; observer; observer = observer->next)                  \
  (observer->event ? observer->event(argument) : (void)0)

#endif

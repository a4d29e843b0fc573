#include "emu/execute/tasks/timeline.h"
#include "base/array.h"
#include "base/run_options.h"
#include "emu/execute/tasks/queue.h"
#include <string.h>

/* From the rows launch/ of benchmarks/timing/calibrate.tsv. A launch took the host from 4 to 5.3
 * microseconds, depending on the process. */
enum {
  HOST_LAUNCHES = 4200,
  HOST_SUBMITS = 2000, /* any other work */
  GPU_MOVES_ON = 700,  /* from the end of a task to the start of one that follows it */
  HOST_NOTICES = 5000  /* from the end of a task to the return of a call that waits for it */
};

typedef ARRAY_OF(double) Ends; /* by position */

/* When an engine is taken, in rising order. */
typedef struct {
  double start, end;
} Booking;
typedef ARRAY_OF(Booking) Bookings;
enum { MOST_BOOKINGS = 1024 };

static ARRAY_OF(Ends) ends; /* by queue */
static Bookings bookings[GPU_ENGINES];
static _Atomic double host_now;
static atomic_ullong launches, occupations;

static double later(double a, double b) { return a > b ? a : b; }

static double *end_of(uint32_t queue, uint64_t position) {
  while (ends.count <= queue) ARRAY_APPEND(&ends, (Ends){0});
  Ends *own = &ends.items[queue];
  while (own->count <= position) ARRAY_APPEND(own, 0);
  return &own->items[position];
}

static double end_of_all(const Frontier *frontier) {
  double end = 0;
  for (uint32_t queue = HOST_QUEUE + 1; queue < queues.count; queue++)
    end = later(end, *end_of(queue, frontier_at(frontier, queue)));
  return end;
}

void timeline_submit(Task *task) {
  launches += task->record.kind == TASK_GRID;
  if (emu_counts_work())
    task->modelled_start = host_now =
        host_now + (task->record.kind == TASK_GRID ? HOST_LAUNCHES : HOST_SUBMITS);
}

/* A child launch has its parent's place in the queue, and follows what has ended in that place. */
void timeline_begin(Task *task) {
  if (!emu_counts_work() || task->record.kind == TASK_HOST) return;
  double ready = end_of_all(&task->after), *end = end_of(task->record.queue, task->record.position);
  *end = task->modelled_start = later(task->modelled_start, later(ready, *end) + GPU_MOVES_ON);
}

/* Workers may run one stream far ahead of the others, so a task takes the first gap that it fits,
 * even before tasks that have run already. Returns its start. */
static double book(Bookings *taken, double ready, double duration) {
  size_t at = taken->count;
  while (at && taken->items[at - 1].end > ready) at--;
  for (; at < taken->count && ready + duration > taken->items[at].start; at++)
    ready = taken->items[at].end;
  ARRAY_RESERVE(taken, 1);
  memmove(taken->items + at + 1, taken->items + at, (taken->count++ - at) * sizeof(Booking));
  taken->items[at] = (Booking){ready, ready + duration};
  if (taken->count > MOST_BOOKINGS) {
    taken->items[1].start = taken->items[0].start;
    memmove(taken->items, taken->items + 1, --taken->count * sizeof(Booking));
  }
  return ready;
}

double timeline_occupy(Task *task, GpuEngine engine, double duration, double share) {
  double start = book(&bookings[engine], task->modelled_start, duration * share);
  double *end = end_of(task->record.queue, task->record.position);
  *end = later(*end, start + duration);
  occupations++;
  return start;
}

void timeline_await(const Frontier *frontier) {
  if (emu_counts_work()) host_now = later(host_now, end_of_all(frontier) + HOST_NOTICES);
}

void timeline_host_spends(double duration) {
  for (double now = host_now; !atomic_compare_exchange_weak(&host_now, &now, now + duration);)
    continue;
}

double timeline_host_now(void) { return host_now; }
uint64_t timeline_launches(void) { return launches; }
uint64_t timeline_occupations(void) { return occupations; }

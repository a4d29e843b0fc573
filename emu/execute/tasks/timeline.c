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

typedef struct {
  ARRAY_OF(Ends) ends; /* by queue */
  Bookings bookings[GPU_ENGINES];
  _Atomic double host_now;
} View;

static View views[TIMELINE_VIEWS];
static atomic_ullong launches, occupations;

#define EACH_VIEW(view) for (View *view = views; view < views + TIMELINE_VIEWS; view++)

static double later(double a, double b) { return a > b ? a : b; }

static double *end_of(View *view, uint32_t queue, uint64_t position) {
  while (view->ends.count <= queue) ARRAY_APPEND(&view->ends, (Ends){0});
  Ends *own = &view->ends.items[queue];
  while (own->count <= position) ARRAY_APPEND(own, 0);
  return &own->items[position];
}

static double end_of_all(View *view, const Frontier *frontier) {
  double end = 0;
  for (uint32_t queue = HOST_QUEUE + 1; queue < queues.count; queue++)
    end = later(end, *end_of(view, queue, frontier_at(frontier, queue)));
  return end;
}

static double advance(View *view, double duration) {
  double now = view->host_now;
  while (!atomic_compare_exchange_weak(&view->host_now, &now, now + duration)) continue;
  return now + duration;
}

void timeline_submit(Task *task) {
  bool is_launch = task->record.kind == TASK_GRID;
  launches += is_launch;
  if (!emu_counts_work()) return;
  EACH_VIEW(view) {
    task->modelled_start[view - views] = advance(view, is_launch ? HOST_LAUNCHES : HOST_SUBMITS);
  }
}

/* A child launch has its parent's place in the queue, and follows what has ended in that place. */
void timeline_begin(Task *task) {
  if (!emu_counts_work() || task->record.kind == TASK_HOST) return;
  EACH_VIEW(view) {
    double ready = end_of_all(view, &task->after), *start = &task->modelled_start[view - views],
           *end = end_of(view, task->record.queue, task->record.position);
    *end = *start = later(*start, later(ready, *end) + GPU_MOVES_ON);
  }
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
  double starts[TIMELINE_VIEWS];
  EACH_VIEW(view) {
    double start = starts[view - views] =
        book(&view->bookings[engine], task->modelled_start[view - views], duration * share);
    double *end = end_of(view, task->record.queue, task->record.position);
    *end = later(*end, start + duration);
  }
  occupations++;
  return starts[VIEW_OF_PROFILERS];
}

void timeline_await(const Frontier *frontier) {
  if (!emu_counts_work()) return;
  EACH_VIEW(view) {
    view->host_now = later(view->host_now, end_of_all(view, frontier) + HOST_NOTICES);
  }
}

void timeline_host_spends(double duration) {
  EACH_VIEW(view) { advance(view, duration); }
}

void timeline_host_computes(double duration) { advance(&views[VIEW_OF_PROFILERS], duration); }
double timeline_host_now(void) { return views[VIEW_OF_PROFILERS].host_now; }
uint64_t timeline_launches(void) { return launches; }
uint64_t timeline_occupations(void) { return occupations; }

#include "emu/execute/tasks/deferral.h"
#include "base/array.h"
#include "base/os.h"
#include "base/run_options.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/queue.h"
#include "emu/execute/tasks/timeline.h"
#include "emu/memory/arena.h"
#include "emu/memory/seal.h"
#include <string.h>

/* About how many instructions vector code checks in the time that counting one takes. */
enum { COUNTING_COST = 32 };

typedef struct {
  Region *region;
  const CuemuSite *site;
} PostponedFree;
typedef ARRAY_OF(PostponedFree) PostponedFrees;

_Thread_local bool call_needs_no_results;

/* All of this is guarded by the lock of the queues. */
static struct {
  uint64_t number; /* counts from 1 */
  bool is_open, may_be_held;
  uint32_t queue;
  Launch launch;
  char *parameters;
} series;
static Grid *held;
static double all_work, counted_work;
static Frontier skipped;
static bool has_skipped;
static PostponedFrees postponed;
static atomic_ullong dropped_launches, dropped_blocks; /* the report takes no lock */

static bool is_on(void) {
  return emu_options.defer_after && emu_options.timeline && !emu_options.every_block &&
         !emu_options.banks && !emu_options.counted_blocks && !emu_options.debugger &&
         !emu_is_repeatable();
}

/* ---- Series ---- */

static bool can_join_a_series(const Grid *grid) {
  return grid->observed && !grid->followed && !grid->launch.kernel->doubts &&
         !grid->task.successor && !grid->task.record.starts_early;
}

static bool repeats_series(const Grid *grid) {
  const Launch *own = &grid->launch, *first = &series.launch;
  return series.is_open && series.queue == grid->task.record.queue &&
         own->kernel == first->kernel && own->dynamic_shared == first->dynamic_shared &&
         own->cooperative == first->cooperative &&
         memcmp(&own->grid_dim, &first->grid_dim, sizeof(CuemuDim)) == 0 &&
         memcmp(&own->block_dim, &first->block_dim, sizeof(CuemuDim)) == 0 &&
         memcmp(&own->cluster, &first->cluster, sizeof(CuemuDim)) == 0 &&
         memcmp(grid->parameters, series.parameters, own->kernel->parameter_bytes) == 0;
}

/* Whether the program can learn of the launch's work only through a call. Python reads the device's
 * memory in ways of its own. */
static bool is_out_of_sight(const Launch *launch) {
  return !launch->kernel->prints_or_traps && !launch->cooperative && cluster_size(launch) == 1 &&
         !calling_threads.others_are_idle && calling_threads.count <= 1 && seal_is_possible();
}

static void begin_series(const Grid *grid, bool follows_all) {
  size_t bytes = grid->launch.kernel->parameter_bytes;
  deferral_end_series();
  series.number++;
  series.is_open = true;
  series.may_be_held = follows_all && is_out_of_sight(&grid->launch);
  series.queue = grid->task.record.queue;
  series.launch = grid->launch;
  series.parameters = memcpy(emu_resize(series.parameters, bytes + 1), grid->parameters, bytes);
}

static void release_rest(Grid *grid) {
  grid->holds_rest = false;
  grid->began_at = os_nanoseconds();
  dispatch_wake();
}

void deferral_end_series(void) {
  series.is_open = false;
  if (!held) return;
  seal_lift();
  release_rest(held);
  held = NULL;
}

static Queue *queue_of(const Task *task) { return queues.all[task->record.queue]; }

static void borrow_counts(Grid *grid) {
  grid->borrows_counts = true;
  grid->lender = queue_of(&grid->task)->lender;
  grid->observed = false;
  grid->early_blocks = 0;
  grid->task.is_modelled = true;
  NOTIFY(grid_is_foreseen, grid);
}

static void do_nothing(Task *task) { (void)task; }

/* For a task behind the one that is held. */
static void model_ahead(Task *task) {
  timeline_begin(task);
  if (task->record.kind == TASK_GRID) {
    borrow_counts((Grid *)task);
    ((Grid *)task)->holds_rest = false;
    return;
  }
  task->run(task);
  task->run = do_nothing;
  task->is_modelled = true;
}

void deferral_task_is_queued(Task *task, bool follows_all) {
  if (!is_on()) return;
  Grid *grid = task->record.kind == TASK_GRID ? (Grid *)task : NULL;
  if (grid && can_join_a_series(grid)) {
    if (!repeats_series(grid)) begin_series(grid, follows_all);
    grid->holds_rest = series.may_be_held;
    grid->early_blocks = series.may_be_held ? grid->observed_blocks : 0;
  } else if (!task->only_takes_time || task->record.queue != series.queue) {
    deferral_end_series();
  }
  task->series = series.is_open ? series.number : 0;
  if (held) model_ahead(task);
}

void deferral_task_begins(Task *task) {
  if (!task->series || task->record.kind != TASK_GRID || task->is_modelled) return;
  Grid *grid = (Grid *)task;
  if (queue_of(task)->lending_series == task->series)
    borrow_counts(grid);
  else if (!grid->early_blocks)
    grid->holds_rest = false; /* every block has to be counted */
}

bool deferral_note_work(Grid *grid, double instructions, double counted) {
  all_work += instructions;
  counted_work += counted;
  if (!grid->task.series || grid->borrows_counts ||
      (all_work <= (double)emu_options.defer_after &&
       counted_work * COUNTING_COST <= (double)emu_options.defer_after))
    return false;
  queue_of(&grid->task)->lending_series = grid->task.series;
  queue_of(&grid->task)->lender = grid->number;
  return true;
}

/* ---- Holding ---- */

/* Another thread may have begun to wait just after the series did. */
static bool needs_results(void) {
  for (const Waiter *waiter = queues.waiters; waiter; waiter = waiter->next)
    if (!waiter->skips_held_work) return true;
  return false;
}

bool deferral_interrupts(Grid *grid) {
  Task *task = &grid->task;
  if (!grid->holds_rest || grid->abandoned || grid->faulted) return false;
  if (!task->is_modelled) NOTIFY(grid_is_foreseen, grid);
  task->is_modelled = true;
  if (all_work <= (double)emu_options.defer_after || !series.is_open || needs_results() ||
      task->series != series.number || queue_of(task)->lending_series != task->series) {
    release_rest(grid);
    return true;
  }
  held = grid;
  for (Task *later = task->next; later; later = later->next) model_ahead(later);
  pthread_cond_broadcast(&queues.host_wakes);
  return true;
}

bool deferral_holds(void) { return held; }

/* The host's code may now take the work to be over. A library that reads the device's memory by
 * itself, as MPI may, has to fault and wait. */
void deferral_skip_wait(const Frontier *frontier) {
  frontier_join(&skipped, frontier);
  has_skipped = true;
  seal_device_memory(deferral_catch_up);
}

bool deferral_postpones_free(Region *region, const CuemuSite *site) {
  if (!is_on()) return false;
  pthread_mutex_lock(&queues.lock);
  bool is_postponed = has_skipped;
  if (is_postponed) ARRAY_APPEND(&postponed, ((PostponedFree){region, site}));
  pthread_mutex_unlock(&queues.lock);
  return is_postponed;
}

bool deferral_has_postponed(const Region *region) {
  if (!is_on()) return false;
  bool is_found = false;
  pthread_mutex_lock(&queues.lock);
  ARRAY_EACH(entry, &postponed) is_found |= !region || entry->region == region;
  pthread_mutex_unlock(&queues.lock);
  return is_found;
}

/* ---- Going on, or not ---- */

void deferral_catch_up(void) {
  call_needs_no_results = false;
  if (!is_on()) return;
  pthread_mutex_lock(&queues.lock);
  deferral_end_series();
  PostponedFrees frees = {0};
  if (has_skipped && !dispatch_is_own_thread()) {
    queues_await_skipped(&skipped);
    has_skipped = false;
    frees = postponed;
    postponed = (PostponedFrees){0};
  }
  pthread_mutex_unlock(&queues.lock);
  ARRAY_EACH(entry, &frees) arena_free(entry->region, entry->site);
  ARRAY_CLEAR(&frees);
}

void deferral_end_call(void) {
  if (!call_needs_no_results) return;
  pthread_mutex_lock(&queues.lock);
  if (has_skipped && !held && !dispatch_is_own_thread()) queues_await_skipped(&skipped);
  pthread_mutex_unlock(&queues.lock);
  call_needs_no_results = false;
}

static void drop_held_work(void) {
  for (Task *task = &held->task; task; task = task->next) {
    if (task->record.kind != TASK_GRID) continue;
    Grid *grid = (Grid *)task;
    grid->abandoned = grid->is_dropped = true;
    dropped_launches++;
    dropped_blocks += grid->block_count - grid->early_blocks;
  }
  deferral_end_series();
}

void deferral_drop(void) {
  if (!is_on()) return;
  Frontier all = {0};
  device_frontier(&all);
  call_needs_no_results = true;
  frontier_await(&all);
  frontier_clear(&all);
  pthread_mutex_lock(&queues.lock);
  if (held) drop_held_work();
  pthread_mutex_unlock(&queues.lock);
  deferral_catch_up();
}

static void reports(json_t *report) {
  if (dropped_launches)
    json_object_set_new(report, "never_run",
                        json_pack("{sI sI}", "launches", (json_int_t)dropped_launches, "blocks",
                                  (json_int_t)dropped_blocks));
}

__attribute__((constructor(103))) static void start_deferring(void) {
  static Listener listener = {.reports = reports};
  if (is_on()) listener_add(&listener);
}

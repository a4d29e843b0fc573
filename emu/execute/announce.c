/* What is said while the program runs. Findings are printed at the end of their launch, or once it
 * has run for a while, and a run that will take long says so. */
#include "base/util.h"
#include "emu/execute/forecast.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/progress.h"
#include "emu/execute/tasks/queue.h"
#include "emu/execute/tasks/run.h"
#include "emu/report/report.h"
#include <signal.h>
#include <time.h>

atomic_bool announcer_is_running;
static atomic_ullong waiting_since; /* when the oldest unprinted finding was made; 0 for none */

static void print_new(CountWording wording) {
  if (!atomic_exchange(&waiting_since, 0)) return;
  progress_wipe();
  report_print_new(wording);
}

static bool wants_forecast(void) { return !emu_options.no_progress && !emu_options.debugger; }

static void grid_ends(Grid *grid) {
  if (!grid->task.is_nested) print_new(COUNT_FINAL);
}

static void print_if_overdue(void) {
  uint64_t since = waiting_since;
  if (!since) return;
  pthread_mutex_lock(&queues.lock);
  const Grid *grid = oldest_running_grid();
  if (grid) since = smaller(since, grid->began_at);
  if (os_nanoseconds() - since >= LONG_LAUNCH) print_new(COUNT_SO_FAR);
  pthread_mutex_unlock(&queues.lock);
}

static void forecast(void) {
  pthread_mutex_lock(&queues.lock);
  forecast_tick();
  pthread_mutex_unlock(&queues.lock);
}

static void *announce(void *unused) {
  (void)unused;
  for (;;) {
    nanosleep(&(struct timespec){.tv_nsec = PROGRESS_PERIOD}, NULL);
    print_if_overdue();
    report_save_new();
    if (wants_forecast()) forecast();
  }
  return NULL;
}

/* Without the thread, findings still come when their launch ends. */
static void start_announcer(void) {
  static atomic_bool has_tried;
  if (has_tried || emu_options.debugger || atomic_exchange(&has_tried, true)) return;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  pthread_t thread;
  bool has_started = pthread_create(&thread, NULL, announce, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (has_started) pthread_detach(thread);
  announcer_is_running = has_started;
}

static void grid_begins(Grid *grid) {
  if (!wants_forecast() || grid->task.is_nested) return;
  forecast_grid_begins(grid);
  start_announcer();
}

/* The findings are locked. */
static void described(const Finding *finding) {
  if (finding->printed_count || finding->suppressed) return;
  if (!waiting_since) waiting_since = os_nanoseconds();
  start_announcer();
}

__attribute__((constructor(103))) static void start_announcing(void) {
  static Observer observer = {.grid_begins = grid_begins, .grid_ends = grid_ends};
  static Listener listener = {.described = described};
  listener_add(&listener);
  observer_add(&observer);
}

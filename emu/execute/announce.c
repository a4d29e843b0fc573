/* When findings are printed: at the end of their launch, or once it has run for a while. */
#include "base/util.h"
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

static void *announce(void *unused) {
  (void)unused;
  for (;;) {
    nanosleep(&(struct timespec){.tv_nsec = PROGRESS_PERIOD}, NULL);
    print_if_overdue();
    report_save_new();
  }
  return NULL;
}

/* Without the thread, findings still come when their launch ends. */
static bool start_announcer(void) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  pthread_t thread;
  bool has_started = pthread_create(&thread, NULL, announce, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (has_started) pthread_detach(thread);
  return has_started;
}

/* The findings are locked. A run that finds nothing has no such thread. */
static void described(const Finding *finding) {
  if (finding->printed_count || finding->suppressed) return;
  if (!waiting_since) waiting_since = os_nanoseconds();
  if (!announcer_is_running && !emu_options.debugger) announcer_is_running = start_announcer();
}

__attribute__((constructor(103))) static void start_announcing(void) {
  static Observer observer = {.grid_ends = grid_ends};
  static Listener listener = {.described = described};
  listener_add(&listener);
  observer_add(&observer);
}

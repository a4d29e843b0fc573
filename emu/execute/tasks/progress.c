#include "emu/execute/tasks/progress.h"
#include "base/util.h"
#include "emu/execute/tasks/queue.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With the rest of the line, it has to fit 80 columns, or a carriage return would not wipe it. */
enum { LONGEST_NAME = 20 };

bool progress_is_wanted;
static bool is_drawn;

__attribute__((constructor(101))) static void look_for_terminal(void) {
  const char *terminal = getenv("TERM");
  progress_is_wanted = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

const Grid *oldest_running_grid(void) {
  const Grid *oldest = NULL;
  for (uint32_t slot = 1; slot < queues.count; slot++) {
    const Task *task = queues.all[slot]->first;
    if (!task || !task->started || task->record.kind != TASK_GRID) continue;
    const Grid *grid = (const Grid *)task;
    if (!oldest || grid->began_at < oldest->began_at) oldest = grid;
  }
  return oldest;
}

static void print_duration(double seconds) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"years", 365 * 86400}, {"days", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}};
  size_t at = 0;
  while (at + 1 < COUNT_OF(units) && seconds < 2 * units[at].seconds) at++;
  fprintf(stderr, "%.0f %s", seconds / units[at].seconds, units[at].name);
}

void progress_draw(void) {
  const Grid *grid = oldest_running_grid();
  uint64_t elapsed = grid ? os_nanoseconds() - grid->began_at : 0;
  progress_wipe();
  if (elapsed < LONG_LAUNCH) return;
  const char *name = grid->launch.kernel->name;
  double ended = (double)grid->ended, all = (double)grid->block_count;
  double seconds = (double)elapsed / SECOND;
  fprintf(stderr, "cuemu: %.*s: %d%% of %llu block%s, ",
          (int)smaller(LONGEST_NAME, strcspn(name + 1, "<(") + 1), name, (int)(100 * ended / all),
          (unsigned long long)grid->block_count, grid->block_count == 1 ? "" : "s");
  if (ended > 0) fputs("about ", stderr);
  print_duration(ended > 0 ? seconds * (all - ended) / ended : seconds);
  fputs(ended > 0 ? " left" : " so far", stderr);
  is_drawn = true;
}

void progress_wipe(void) {
  if (is_drawn) fputs("\r\033[K", stderr);
  is_drawn = false;
}

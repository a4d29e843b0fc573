#include "emu/execute/tasks/progress.h"
#include "base/duration.h"
#include "base/run_options.h"
#include "base/util.h"
#include "emu/execute/tasks/queue.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With the rest of the line, it has to fit 80 columns, or a carriage return would not wipe it. */
enum { LONGEST_NAME = 20 };
enum { HELD_SHARE = 4096 };

bool progress_is_wanted;
static bool is_drawn;

__attribute__((constructor(102))) static void look_for_terminal(void) {
  const char *terminal = getenv("TERM");
  progress_is_wanted = !emu_options.no_progress && isatty(STDERR_FILENO) &&
                       !(terminal && strcmp(terminal, "dumb") == 0);
}

const Grid *oldest_running_grid(void) {
  const Grid *oldest = NULL;
  for (uint32_t slot = 1; slot < queues.count; slot++) {
    const Task *task = queues.all[slot]->first;
    if (!task || !task->started || task->record.kind != TASK_GRID) continue;
    const Grid *grid = (const Grid *)task;
    /* It is deferred, or its early blocks are running, which say nothing of the others' pace. */
    if (!grid->workers || (grid->holds_rest && grid->ended)) continue;
    if (!oldest || grid->began_at < oldest->began_at) oldest = grid;
  }
  return oldest;
}

/* A worker holds back a small share, so that many workers do not fight over the counter. */
void progress_count(Grid *grid, uint64_t blocks) {
  static _Thread_local uint64_t launch, held_back;
  held_back = (launch == grid->number ? held_back : 0) + blocks;
  launch = grid->number;
  if (held_back <= atomic_load_explicit(&grid->ended, memory_order_relaxed) / HELD_SHARE) return;
  atomic_fetch_add_explicit(&grid->ended, held_back, memory_order_relaxed);
  held_back = 0;
}

int short_name_length(const char *name) { return (int)strcspn(name + 1, "<(") + 1; }

void progress_draw(void) {
  const Grid *grid = oldest_running_grid();
  uint64_t elapsed = grid ? os_nanoseconds() - grid->began_at : 0;
  progress_wipe();
  if (elapsed < LONG_LAUNCH) return;
  const char *name = grid->launch.kernel->name;
  double ended = (double)grid->ended, all = (double)grid->block_count;
  double seconds = (double)elapsed / SECOND;
  fprintf(stderr, "cuemu: %.*s: %d%% of %llu block%s, ",
          (int)smaller(LONGEST_NAME, short_name_length(name)), name, (int)(100 * ended / all),
          (unsigned long long)grid->block_count, grid->block_count == 1 ? "" : "s");
  if (ended > 0) fputs("about ", stderr);
  fputs(duration_of(ended > 0 ? seconds * (all - ended) / ended : seconds).text, stderr);
  fputs(ended > 0 ? " left" : " so far", stderr);
  is_drawn = true;
}

void progress_wipe(void) {
  if (is_drawn) fputs("\r\033[K", stderr);
  is_drawn = false;
}

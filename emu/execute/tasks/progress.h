/* progress.h: a line on the terminal that tells how far a long launch has got.
 *
 * The host draws it while it waits, and wipes it before it goes on, so that it never mixes with the
 * program's output. Both happen with the queues locked. */
#ifndef CUEMU_PROGRESS_H
#define CUEMU_PROGRESS_H
#include "base/os.h"
#include "emu/execute/tasks/grid.h"

enum { PROGRESS_PERIOD = 250 * MILLISECOND };
#define LONG_LAUNCH (2 * (uint64_t)SECOND)

/* Whether announce.c has a thread, which is none of the program's. */
extern atomic_bool announcer_is_running;
/* Whether standard error is a terminal. */
extern bool progress_is_wanted;

/* Tells that some more blocks have ended. */
void progress_count(Grid *grid, uint64_t blocks);
/* Of a kernel's name without its template arguments and parameters. */
int short_name_length(const char *name);
/* NULL if none runs. */
const Grid *oldest_running_grid(void);
void progress_draw(void);
void progress_wipe(void);

#endif

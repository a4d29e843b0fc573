/* fast.h: running whole blocks on the fast engine. fast_abi.h describes how. */
#ifndef CUEMU_EMU_FAST_H
#define CUEMU_EMU_FAST_H
#include "emu/execute/tasks/grid.h"

/* Why the grid's blocks have to run on fibers; NULL if they need not. */
const char *fast_obstacle(const Grid *grid);

/* One worker's memory for such blocks. */
typedef struct FastRunner FastRunner;
FastRunner *fast_runner_new(void);
void fast_runner_free(FastRunner *runner);
/* Runs the blocks with these ranks, one after another, unless the grid is abandoned. */
void fast_run(FastRunner *runner, Grid *grid, uint64_t first, uint64_t count);

#endif

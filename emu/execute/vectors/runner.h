/* runner.h: running whole blocks as vectors. abi/vectors.h describes how. */
#ifndef CUEMU_EXECUTE_VECTORS_RUNNER_H
#define CUEMU_EXECUTE_VECTORS_RUNNER_H
#include "emu/execute/tasks/grid.h"

/* Why the grid's blocks cannot run that code of their kernel; NULL if they can. */
const char *vector_obstacle(const Grid *grid, const struct CuemuFastKernel *kernel);
static inline const char *fast_obstacle(const Grid *grid) {
  return vector_obstacle(grid, grid->launch.kernel->fast);
}

/* One worker's memory for such blocks. */
typedef struct FastRunner FastRunner;
FastRunner *fast_runner_new(bool is_checked);
void fast_runner_free(FastRunner *runner);
/* Without checks: runs the blocks with these ranks, one after another, unless the grid is
 * abandoned. */
void fast_run(FastRunner *runner, Grid *grid, uint64_t first, uint64_t count);
/* With checks: runs the block to its end, or else leaves no trace of it and returns false. */
bool fast_try_block(FastRunner *runner, Grid *grid, uint64_t rank);

#endif

/* sample.h: --sample-blocks, which checks some blocks of a launch and runs the others fast. */
#ifndef CUEMU_SAMPLE_H
#define CUEMU_SAMPLE_H
#include "emu/execute/tasks/grid.h"

enum { FEW_OBSERVED_BLOCKS = 6 };

/* Why all the blocks of a checked grid have to be checked; NULL if they need not. */
const char *sample_obstacle(const Grid *grid);
/* Decides whether a new, checked grid leaves blocks unchecked, and counts them for the report. */
bool sample_leaves_out_blocks(const Grid *grid);
/* Whether this is one of the blocks that such a grid checks. */
bool sample_includes(const Grid *grid, uint64_t rank);
/* Whether an observer that wants only `grid->observed_blocks` wants this one. */
bool sample_is_observed(const Grid *grid, uint64_t rank);
/* The ranks of those `grid->observed_blocks`, whether or not the grid `observes_few`. */
uint64_t sample_rank(const Grid *grid, uint64_t index);
bool sample_has_rank(const Grid *grid, uint64_t rank);
/* Whether an observed block stays so once the grid `observes_few`. */
bool sample_is_among_few(const Grid *grid, uint64_t rank);

#endif

/* cell.h: checking an access against the stamps in one cell of the shadow, and adding its own.
 *
 * A cell has to keep every earlier access that a later one could still race with. One stamp nearly
 * always stands for them all. Where it cannot, the cell points to a list. */
#ifndef CUEMU_CHECK_RACES_CELL_H
#define CUEMU_CHECK_RACES_CELL_H
#include "abi/cells.h"
#include "emu/check/races/race_rule.h"

/* Reports the races with the stamps that the cell `held`. Returns false if there was one. */
bool cell_check(const Newcomer *newcomer, Stamp held, bool is_write_cell);
void cell_add(const Newcomer *newcomer, Stamp *cell, Stamp held);
/* Gives `cell` the same history as another that `held` this. */
void cell_copy(Region *region, Stamp *cell, Stamp held);
/* Whether any cell outside shared memory has got a list since the last call. */
bool cells_have_new_lists(void);

#endif

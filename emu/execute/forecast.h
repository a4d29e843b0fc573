/* forecast.h: the note that a run will take long, with an estimate and the option that shortens it.
 *
 * Unlike the line of progress.h it stays, and goes to files and pipes too. It comes again only when
 * the run turns out ten times as long as the last note said. Call these with the queues locked. */
#ifndef CUEMU_FORECAST_H
#define CUEMU_FORECAST_H
#include "emu/execute/tasks/grid.h"

void forecast_grid_begins(const Grid *grid);
/* Call this several times a second. Either function prints the note if it is due. */
void forecast_tick(void);

#endif

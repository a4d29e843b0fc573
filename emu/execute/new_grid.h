/* new_grid.h: making a launch, and deciding which engine runs it. */
#ifndef CUEMU_EXECUTE_NEW_GRID_H
#define CUEMU_EXECUTE_NEW_GRID_H
#include "emu/execute/tasks/grid.h"

/* Copies `parameters`, which are laid out as the kernel's descriptor says. */
Task *grid_new(const Launch *launch, const void *parameters, const CuemuSite *call_site);

#endif

/* parameters.h: the parameters that a GPU passes in ways of its own. */
#ifndef CUEMU_LOWER_PARAMETERS_H
#define CUEMU_LOWER_PARAMETERS_H
#include "compiler/ir/program.h"

/* grid_constants.c. The first runs before the module is retargeted, and the second after inlining.
 */
void find_grid_constants(Program *program);
void place_grid_constants(Program *program);
/* For a parameter that is passed by its address, counted from 0. */
bool is_grid_constant(Value kernel, unsigned at);

/* variadics.c. It runs before the module is retargeted. */
void lower_variadics(Program *program);

#endif

/* orders.h: what in a kernel's code may depend on the order of its threads. `cuemu verify` relies
 * on these passes, so when in doubt they have to say that it may. All run after number_sites. */
#ifndef CUEMU_LOWER_ORDERS_H
#define CUEMU_LOWER_ORDERS_H
#include "compiler/ir/program.h"

/* The kernel's own function, and all that it may call. */
GPtrArray *reachable_functions(const Program *program, const Kernel *kernel);
/* Sets `loads_pointers` of each kernel. */
void find_loaded_pointers(Program *program);
/* Sets `doubts` and `updates` of each kernel. */
void find_doubts(Program *program);
/* Gives SITE_ONLY_WAITS to the atomics that deserve it. */
void find_waits(Program *program);

#endif

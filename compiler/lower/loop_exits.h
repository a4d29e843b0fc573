/* loop_exits.h: whether a loop may be waiting for another thread. */
#ifndef CUEMU_LOOP_EXITS_H
#define CUEMU_LOOP_EXITS_H
#include "compiler/ir/loops.h"

/* What decides when the loop with this header ends, as flags for the sites of its backward jumps:
 * SITE_POLL if a volatile, an atomic or a call may, and SITE_EXIT_READS_MEMORY if a plain read may.
 * A loop with neither ends by itself. */
unsigned loop_exit_flags(GPtrArray *loops, BasicBlock header);

#endif

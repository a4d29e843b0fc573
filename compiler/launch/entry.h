/* entry.h: making the generated function the program's `main`. */
#ifndef CUEMU_LAUNCH_ENTRY_H
#define CUEMU_LAUNCH_ENTRY_H
#include "compiler/ir/ir.h"

/* For the host's side of each source. If that is the only input, it also loses the host code that
 * the launches do not use, which therefore need not link. */
void replace_main(Module host, bool is_only_input);

#endif

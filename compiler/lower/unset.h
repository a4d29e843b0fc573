/* unset.h: local variables that have no initialiser. */
#ifndef CUEMU_UNSET_H
#define CUEMU_UNSET_H
#include "compiler/ir/ir.h"

/* On an array or a struct of the user's own code, and on the zero that such a scalar starts as. */
#define UNSET_METADATA "cuemu.unset"

/* Sets the scalar `variable` to zero at the function's entry, or marks an aggregate. An unset
 * scalar would become `undef`, which lets LLVM delete whatever depends on it. Without `name`, it is
 * not followed. */
void start_unset(Value variable, const char *name);
/* After each promotion to registers. */
void drop_unused_starts(Module module);
/* After the last one. */
void finish_starts(Module module);

#endif

/* long_code.h: keeps the time to compile linear. Several of LLVM's passes take time that grows with
 * the square of the length of a function, or of a block. */
#ifndef CUEMU_LONG_CODE_H
#define CUEMU_LONG_CODE_H
#include "compiler/ir/ir.h"

/* In instructions. */
size_t length_of(Value function);
bool is_huge(Value function);
/* Runs a few cheap optimisations, and then exempts huge functions from the full optimiser. */
void spare_huge_functions(Module module);
/* For optimised functions that are one loop. The code generator would hoist every constant out of
 * it, and then take its constants times its blocks to find them registers. */
void spare_huge_loops(Module module);
/* For passes that change no jumps. The blocks are whole again afterwards. */
void run_passes_on_short_blocks(Module module, const char *passes);
/* For the code generator, so call it after the optimiser. */
void split_long_blocks(Module module);

#endif

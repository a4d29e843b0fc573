/* library_code.h: keeping the time to compile large library kernels, such as CUB's sorts, within
 * bounds. */
#ifndef CUEMU_LIBRARY_CODE_H
#define CUEMU_LIBRARY_CODE_H
#include "compiler/ir/program.h"

bool is_in_library(Value function);
/* A lowering pass, before inlining. It keeps large library functions that have several callers out
 * of line. CUB forces inlining everywhere, which makes functions so long that LLVM takes
 * minutes. */
void keep_library_calls(Program *program);
/* A lowering pass that tags the functions which only large library kernels reach. */
void tag_library_code(Program *program);
/* Tags one more function. */
void spare(Value function);
bool is_spared(Value function);
/* Runs a few cheap optimisations, and then exempts the tagged functions from the full optimiser. */
void spare_library_code(Module module);

#endif

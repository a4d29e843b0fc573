/* library_code.h: what the code of CUB and Thrust needs that other code does not. */
#ifndef CUEMU_LIBRARY_CODE_H
#define CUEMU_LIBRARY_CODE_H
#include "compiler/ir/program.h"

/* A lowering pass, before inlining. CUB forces it everywhere, which makes functions so long that
 * LLVM takes minutes. */
void keep_library_calls(Program *program);
/* A lowering pass, after calls have become primitives. */
void tag_library_code(Program *program);
/* Before an engine's optimiser: does what pays for the large kernels, and exempts them from it. */
void spare_library_code(Module module);

#endif

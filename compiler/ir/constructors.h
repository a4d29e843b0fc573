/* constructors.h: through its C API, LLVM lists constructors only in the obsolete .ctors section.
 * lld leaves that as it is, and so they would never run. */
#ifndef CUEMU_CONSTRUCTORS_H
#define CUEMU_CONSTRUCTORS_H
#include "compiler/ir/ir.h"

/* Lists the module's constructors in .init_array, and its destructors in .fini_array. */
void lower_constructors(Module module);

#endif

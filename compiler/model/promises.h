/* promises.h: where the program promises that no other thread writes some memory.
 *
 * nvcc relies on __restrict__ only for parameters, and only within one call. So each call gets a
 * pointer of its own, which survives inlining: a getelementptr that adds nothing, and
 * carries RESTRICT_METADATA. */
#ifndef CUEMU_MODEL_PROMISES_H
#define CUEMU_MODEL_PROMISES_H
#include "compiler/ir/program.h"

#define RESTRICT_METADATA "cuemu.restrict"

/* Before the function loses clang's attributes. */
void remember_promises(Value function);
/* Just before inlining, once the variables are in registers. */
void mark_promises(Module module);
/* Just after inlining. */
void finish_promises(Module module);
/* The name of the parameter that such a pointer stands for. */
const char *restrict_name(Value pointer);

#endif

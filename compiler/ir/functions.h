/* functions.h: kernels, device functions and the calls between them. */
#ifndef CUEMU_IR_FUNCTIONS_H
#define CUEMU_IR_FUNCTIONS_H
#include "compiler/ir/ir.h"

/* The __global__ functions of a module that clang has just produced, declarations included. */
GPtrArray *kernel_functions(Module module);
/* Adds `function`, and every function that it reaches through direct calls, to the set. */
void add_reachable(GHashTable *reached, Value function);
/* Whether this calls one of the program's own device functions, directly or through a pointer. */
bool is_device_call(Value instruction);
/* Whether the function is declared `const` or `pure`, and so writes no memory. */
bool is_pure(Value function);

#endif

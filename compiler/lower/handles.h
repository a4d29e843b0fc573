/* handles.h: local structs that hold pointers, such as views, iterators and closures.
 *
 * The temporaries of __half and its kin count too: one operation makes twenty of them, and in
 * memory each would be checked. */
#ifndef CUEMU_HANDLES_H
#define CUEMU_HANDLES_H
#include "compiler/ir/program.h"

/* Keeps their members in registers, where that loses no access that could be a fault. This shows
 * which array each pointer belongs to. */
void split_handles(Program *program);

#endif

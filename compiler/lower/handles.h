/* handles.h: splitting handles into their members. A handle is a local struct that holds pointers,
 * such as a view, an iterator or a closure.
 *
 * The temporaries of __half and similar types count too. One operation creates about twenty of
 * them, and each would be checked if it stayed in memory. */
#ifndef CUEMU_HANDLES_H
#define CUEMU_HANDLES_H
#include "compiler/ir/program.h"

/* Moves the members of handles into registers, wherever that removes no access that could be a
 * fault. Later passes can then see which array each pointer belongs to. */
void split_handles(Program *program);

#endif

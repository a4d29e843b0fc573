/* library.h: the math functions and intrinsics that device code calls without defining them. */
#ifndef CUEMU_LOWER_LIBRARY_H
#define CUEMU_LOWER_LIBRARY_H
#include "compiler/ir/backend.h"

/* Whether `call`, of a declaration, is one of these. It may be replaced. */
bool lower_library_call(Value call);
/* Whether `value` is the result of such a call, and was computed rather than copied. */
bool is_library_result(Value value);
/* Whether the instruction gives a float, and was compiled with --use_fast_math. */
bool is_fast_math(Value instruction);
/* Adds the functions of emu/inline/library_*.c that the module uses, marked to be inlined. */
void link_library(Module module);

#endif

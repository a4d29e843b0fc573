/* unset.h: local variables that have no initialiser. */
#ifndef CUEMU_UNSET_H
#define CUEMU_UNSET_H
#include "compiler/ir/program.h"

/* Initialises a scalar `variable` to zero at the function's entry, or gives an aggregate
 * UNSET_METADATA. Otherwise the scalar would become `undef`, and LLVM could delete whatever depends
 * on it. If `name` is NULL, uses of the uninitialised value are not reported. */
void start_unset(Value variable, const char *name);
/* For a struct that is about to be split into registers, where its UNSET_METADATA would be lost.
 * Gives its members their initial values, at the builder's position. */
void start_members_unset(Value variable);
/* Whether the variable has to stay in memory, where each byte has a taint of its own. */
bool would_hide_unset_parts(Value variable);
/* Removes the initial values that nothing reads. Call it after each promotion of variables to
 * registers. */
void drop_unused_starts(Module module);
/* Turns the remaining initial values into zeros with UNSET_METADATA. Call it after the last
 * promotion. */
void finish_starts(Module module);
/* If so, its members must not start unset. Once a bit-field is in a register, setting it looks like
 * arithmetic on the word around it. */
bool sets_bit_fields(Value function);

#endif

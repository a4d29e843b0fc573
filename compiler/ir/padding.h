/* padding.h: the bytes of a struct that a correct program may leave unwritten. */
#ifndef CUEMU_PADDING_H
#define CUEMU_PADDING_H
#include "compiler/ir/program.h"

bool is_union(Type type);

/* These add to `program->padding_lengths`. The first runs before inlining, which hides some types.
 * The second runs after it, when most structs of libraries have turned out to be local. */
void find_users_padding(Program *program);
void find_all_padding(Program *program);
/* A byte for each byte of a local variable: 1 in a member, and 0 in padding. The caller frees it.
 * NULL if there is no padding. */
uint8_t *member_bytes(Value variable);

#endif

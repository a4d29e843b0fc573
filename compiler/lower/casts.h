/* casts.h: wide accesses to arrays of narrow elements, as in `*(float4 *)&tile[i]`. */
#ifndef CUEMU_CASTS_H
#define CUEMU_CASTS_H
#include "compiler/ir/ir.h"

/* clang asks only for the alignment that the array's declaration proves, while a GPU needs that of
 * the cast's type. Call this before inlining, which would make a memcpy look the same. */
void restore_alignment_of_casts(Value function);

#endif

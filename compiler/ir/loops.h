/* loops.h: the loops of a function. */
#ifndef CUEMU_LOOPS_H
#define CUEMU_LOOPS_H
#include "compiler/ir/ir.h"

typedef struct {
  BasicBlock header, latch; /* the latch jumps back to the header */
  GHashTable *blocks;
} Loop;

/* Of Loop, one for each edge that jumps back. */
GPtrArray *find_loops(Value function);

static inline bool loop_contains(const Loop *loop, Value instruction) {
  return g_hash_table_contains(loop->blocks, LLVMGetInstructionParent(instruction));
}

#endif

/* loops.h: the loops of a function. */
#ifndef CUEMU_LOOPS_H
#define CUEMU_LOOPS_H
#include "compiler/ir/ir.h"

typedef struct {
  BasicBlock header, latch; /* the latch jumps back to the header */
  GHashTable *blocks;
} Loop;

/* Returns an array of Loop, with one for each backward jump. Several may share a header. */
GPtrArray *find_loops(Value function);

static inline bool loop_contains(const Loop *loop, Value instruction) {
  return g_hash_table_contains(loop->blocks, LLVMGetInstructionParent(instruction));
}

/* Whether `value` is a phi of the loop's header that changes by a constant in each iteration. If
 * so, sets its first value and the size of the change. */
bool is_counter(Value value, const Loop *loop, Value *start, uint64_t *step);
/* The value that a phi of the loop's header takes after the backward jump. */
Value next_iteration_value(const Loop *loop, Value phi);
/* The integer comparison in the header that ends the loop when it fails, as `i < n` does in a `for`
 * loop. NULL if there is none. */
Value loop_condition(const Loop *loop);

#endif

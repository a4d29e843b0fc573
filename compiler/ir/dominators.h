/* dominators.h: the dominator tree. A block dominates another if every path from the
 * function's entry to the other passes through it. */
#ifndef CUEMU_IR_DOMINATORS_H
#define CUEMU_IR_DOMINATORS_H
#include "compiler/ir/ir.h"

/* Maps each of `blocks`, which come from blocks_in_order, to its immediate dominator. The entry has
 * none. Backward jumps are ignored, which is exact unless a loop has several entries. */
GHashTable *find_dominators(const GPtrArray *blocks);

#endif

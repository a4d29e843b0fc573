/* unrolling.h: a function's control flow and addresses, as a GPU's compiler sees them once it has
 * unrolled loops. It changes no code. */
#ifndef CUEMU_UNROLLING_H
#define CUEMU_UNROLLING_H
#include "compiler/ir/loops.h"
#include "compiler/ir/program.h"

/* Stands in for the site of a backward jump where there is none. */
#define NO_JUMP UINT32_MAX

typedef enum { STAYS_ROLLED, UNROLLED_IN_PART, UNROLLED } Unrolling;

typedef struct FlowNode {
  BasicBlock block;
  unsigned order, predecessor_count;
  struct FlowNode *dominator;
  unsigned number, last_dominated; /* it dominates the nodes numbered in this range */
  struct FlowNode *leader;         /* the first block that runs whenever this one does */
  const Loop *loop;                /* the innermost, or NULL */
  Unrolling unrolling;             /* of the loop that it heads */
} FlowNode;

typedef struct {
  const Program *program;
  Value function;
  GPtrArray *loops, *nodes; /* each node comes after those that dominate it */
  GHashTable *by_block, *forms;
} Outline;

Outline outline_new(const Program *program, Value function);
void outline_free(Outline *outline);
/* NULL if the block cannot be reached. */
static inline FlowNode *node_of(const Outline *outline, BasicBlock block) {
  return g_hash_table_lookup(outline->by_block, block);
}
static inline bool heads_loop(const FlowNode *node) {
  return node->loop && node->loop->header == node->block;
}
/* As far as its size and its pragmas go. */
bool may_unroll_in_part(const Outline *outline, const Loop *loop);
/* The site of the backward jump of the block's innermost loop, or NO_JUMP. */
uint32_t repeating_jump(const FlowNode *node);
/* Whether nvcc may move no access across the instruction, as with a barrier, a fence or a call. */
bool orders_memory(Value instruction);

/* address_forms.c. A value as the sum of an unknown part and one that unrolling makes constant. */
typedef struct {
  uint64_t unknown;                     /* its hash; the hash of a sum is the sum of the hashes */
  uint64_t unknown_bits, constant_bits; /* each part is a multiple of the lowest of its bits */
  uint32_t varies_in, counts_in;        /* the first backward jump that changes each part */
} Form;

Form form_of(Outline *outline, Value value);

#endif

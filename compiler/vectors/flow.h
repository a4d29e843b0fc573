/* flow.h: a function's blocks, in the order in which a group of lanes goes through them.
 *
 * Every jump leads to a later node, except those back to a loop's header. A node is followed by all
 * that it dominates, and a loop by what it exits to. So lanes that part at a branch meet again as
 * early as they can. */
#ifndef CUEMU_VECTORS_FLOW_H
#define CUEMU_VECTORS_FLOW_H
#include "compiler/ir/ir.h"

typedef struct Node {
  BasicBlock block;
  unsigned order;
  struct Node *successors[2];
  unsigned successor_count;
  GPtrArray *predecessors;
  struct Node *dominator;
  struct Node *loop;          /* the header of the innermost loop that it is in */
  struct Node *outer, *latch; /* of a header: the enclosing loop's header; its backward jump */
  GPtrArray *children;        /* the nodes that it dominates directly, within its loop */
  GPtrArray *exits;           /* of a header: the nodes after its loop that the loop dominates */
  bool is_join;               /* lanes may arrive by several edges, or at several times */
  bool is_divergent;          /* it may run while other lanes wait at a later node */
} Node;

typedef struct {
  GPtrArray *nodes;
  GHashTable *by_block;
} Flow;

/* The function has no switches, and one latch for each loop. False if a loop has several entries,
 * or a block has none. */
bool flow_build(Flow *flow, Value function);

static inline Node *flow_node_of(const Flow *flow, Value instruction) {
  return g_hash_table_lookup(flow->by_block, LLVMGetInstructionParent(instruction));
}
/* NULL unless the node has two successors. */
static inline Value node_condition(const Node *node) {
  return node->successor_count == 2 ? LLVMGetCondition(LLVMGetBasicBlockTerminator(node->block))
                                    : NULL;
}
bool node_dominates(const Node *first, const Node *second);
bool node_is_in_loop(const Node *node, const Node *header);

/* The consequences of a branch at which lanes go both ways. The arrays are indexed by a node's
 * order. */
typedef struct {
  bool *is_join, *is_divergent;
} Divergence;

/* Adds the consequences of that branch to `divergence`. Lanes that go to a node that is not
 * `followed` are ignored; NULL follows all nodes. */
void flow_diverge(const Flow *flow, const Node *branch, const bool *followed,
                  Divergence divergence);

#endif

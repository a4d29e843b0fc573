#include "compiler/vectors/flow.h"
#include "compiler/ir/dominators.h"
#include "compiler/ir/loops.h"

bool node_dominates(const Node *first, const Node *second) {
  while (second && second != first) second = second->dominator;
  return second;
}

bool node_is_in_loop(const Node *node, const Node *header) {
  const Node *loop = node->loop;
  while (loop && loop != header) loop = loop->outer;
  return loop;
}

static void add_nodes(Flow *flow, Value function) {
  g_autoptr(GPtrArray) blocks = blocks_in_order(function);
  g_autoptr(GHashTable) dominators = find_dominators(blocks);
  EACH_ITEM(BasicBlock, block, blocks) {
    Node *node = g_new(Node, 1);
    *node = (Node){.block = block,
                   .order = block_at,
                   .dominator =
                       g_hash_table_lookup(flow->by_block, g_hash_table_lookup(dominators, block)),
                   .predecessors = g_ptr_array_new(),
                   .children = g_ptr_array_new(),
                   .exits = g_ptr_array_new()};
    g_ptr_array_add(flow->nodes, node);
    g_hash_table_insert(flow->by_block, block, node);
  }
  EACH_ITEM(Node *, node, flow->nodes) {
    Value end = LLVMGetBasicBlockTerminator(node->block);
    node->successor_count = LLVMGetNumSuccessors(end);
    g_assert(node->successor_count <= G_N_ELEMENTS(node->successors));
    for (unsigned i = 0; i < node->successor_count; i++) {
      node->successors[i] = g_hash_table_lookup(flow->by_block, LLVMGetSuccessor(end, i));
      g_ptr_array_add(node->successors[i]->predecessors, node);
    }
  }
}

/* Returns false if the loop has a second entry or a second backward jump. */
static bool add_loop(const Flow *flow, Node *header, const Loop *loop) {
  Node *latch = g_hash_table_lookup(flow->by_block, loop->latch);
  if (header->latch || !node_dominates(header, latch)) return false;
  header->latch = latch;
  header->outer = header->loop;
  EACH_ITEM(Node *, node, flow->nodes) {
    if (g_hash_table_contains(loop->blocks, node->block)) node->loop = header;
  }
  return true;
}

/* An outer loop's header comes before those of its inner loops, so each node ends up with the
 * innermost. */
static bool add_loops(const Flow *flow, Value function) {
  g_autoptr(GPtrArray) loops = find_loops(function);
  EACH_ITEM(Node *, node, flow->nodes) {
    EACH_ITEM(const Loop *, loop, loops) {
      if (loop->header == node->block && !add_loop(flow, node, loop)) return false;
    }
  }
  return true;
}

static void adopt(Node *node) {
  Node *left = NULL;
  for (Node *loop = node->dominator->loop; loop && !node_is_in_loop(node, loop); loop = loop->outer)
    left = loop;
  GPtrArray *siblings = left ? left->exits : node->dominator->children;
  /* A dead end, such as a failed assert, goes first, so that no other lanes have to wait at a join
   * for it. */
  bool is_dead_end = !node->successor_count && node->predecessors->len == 1 && !left;
  g_ptr_array_insert(siblings, is_dead_end ? 0 : -1, node);
}

static void put_in_order(Flow *flow, Node *node) {
  node->order = flow->nodes->len;
  g_ptr_array_add(flow->nodes, node);
  EACH_ITEM(Node *, child, node->children) put_in_order(flow, child);
  EACH_ITEM(Node *, exit, node->exits) put_in_order(flow, exit);
}

bool flow_build(Flow *flow, Value function) {
  *flow = (Flow){g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
  add_nodes(flow, function);
  if (flow->nodes->len != LLVMCountBasicBlocks(function)) return false;
  if (!add_loops(flow, function)) return false;
  EACH_ITEM(Node *, node, flow->nodes) {
    if (node->dominator) adopt(node);
  }
  Node *entry = flow->nodes->pdata[0];
  g_ptr_array_set_size(flow->nodes, 0);
  put_in_order(flow, entry);
  return true;
}

/* ---- Divergence ----
 *
 * After a divergent branch, each node that its lanes can reach is labelled with the last node at
 * which the lanes that reach it were together. A node that is reached under two different labels is
 * a join. */

typedef struct {
  const Flow *flow;
  const bool *followed;
  Divergence divergence;
  const Node **labels;
  unsigned waiting; /* nodes that are labelled and still to come */
} Walk;

static bool is_followed(const Walk *walk, const Node *node) {
  return !walk->followed || walk->followed[node->order];
}

static void arrive(Walk *walk, const Node *node, const Node *label) {
  const Node **known = &walk->labels[node->order];
  walk->waiting += !*known;
  bool meets = *known && *known != label;
  walk->divergence.is_join[node->order] |= meets;
  *known = meets ? node : label;
}

/* The whole loop is divergent if some lanes repeat it while others have left. */
static void diverge_in_loop(Walk *walk, const Node *header) {
  for (unsigned at = header->order; at <= header->latch->order; at++) {
    const Node *node = walk->flow->nodes->pdata[at];
    walk->divergence.is_divergent[at] = true;
    for (unsigned i = 0; i < node->successor_count; i++) {
      const Node *exit = node->successors[i];
      if (node_is_in_loop(exit, header) || !is_followed(walk, exit)) continue;
      arrive(walk, exit, exit);
      walk->divergence.is_join[exit->order] = true;
    }
  }
}

static void leave(Walk *walk, const Node *node, const Node *branch) {
  const Node *repeated = NULL;
  for (unsigned i = 0; i < node->successor_count; i++) {
    const Node *next = node->successors[i];
    if (!is_followed(walk, next)) continue;
    if (next->latch != node)
      arrive(walk, next, node == branch ? next : walk->labels[node->order]);
    else if (node_is_in_loop(branch, next))
      repeated = next;
  }
  if (repeated && walk->waiting) diverge_in_loop(walk, repeated);
}

void flow_diverge(const Flow *flow, const Node *branch, const bool *followed,
                  Divergence divergence) {
  g_autofree const Node **labels = g_new0(const Node *, flow->nodes->len);
  Walk walk = {flow, followed, divergence, labels, 0};
  leave(&walk, branch, branch);
  for (unsigned at = branch->order + 1; walk.waiting > 1; at++) {
    if (!labels[at]) continue;
    walk.waiting--;
    divergence.is_divergent[at] = true;
    leave(&walk, flow->nodes->pdata[at], branch);
  }
}

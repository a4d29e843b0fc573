#include "compiler/model/unrolling.h"
#include "compiler/ir/dominators.h"
#include <math.h>

/* Roughly nvcc's limits, in iterations and in instructions before optimisation. */
enum { MOST_UNROLLED = 128, LARGEST_UNROLLED_IN_PART = 160 };

uint32_t repeating_jump(const FlowNode *node) {
  return node && node->loop ? site_of(LLVMGetBasicBlockTerminator(node->loop->latch)) : NO_JUMP;
}

bool orders_memory(Value instruction) {
  if (calls(instruction, "__cuemu_warp"))
    return !LLVMIsAConstantInt(operand(instruction, 0)) ||
           LLVMConstIntGetZExtValue(operand(instruction, 0)) == CUEMU_WARP_SYNC;
  return LLVMIsACallInst(instruction) && site_of(instruction) && !is_memory_copy(instruction) &&
         !is_memory_fill(instruction);
}

/* ---- Which loops are unrolled ---- */

static bool is_forbidden(const Loop *loop) {
  Value hints =
      LLVMGetMetadata(LLVMGetBasicBlockTerminator(loop->latch),
                      LLVMGetMDKindIDInContext(context, "llvm.loop", strlen("llvm.loop")));
  for (unsigned i = 1; hints && i < LLVMGetMDNodeNumOperands(hints); i++) {
    Value hint = operand(hints, i);
    Value name = hint && LLVMGetMDNodeNumOperands(hint) == 1 ? operand(hint, 0) : NULL;
    unsigned length;
    const char *text = name ? LLVMGetMDString(name, &length) : NULL;
    if (text && g_str_has_prefix(text, "llvm.loop.unroll.disable")) return true;
  }
  return false;
}

static bool is_small_and_innermost(const Outline *outline, const Loop *loop) {
  size_t size = 0;
  EACH_ITEM(const FlowNode *, node, outline->nodes) {
    if (!g_hash_table_contains(loop->blocks, node->block)) continue;
    if (node->loop != loop && node_of(outline, node->loop->header)->unrolling != UNROLLED)
      return false;
    EACH_IN_BLOCK(instruction, node->block) size += !calls(instruction, ASSIGNMENT_MARK);
  }
  return size <= LARGEST_UNROLLED_IN_PART;
}

bool may_unroll_in_part(const Outline *outline, const Loop *loop) {
  return !is_forbidden(loop) && is_small_and_innermost(outline, loop);
}

static Unrolling unrolling_of(const Outline *outline, const Loop *loop) {
  Value end = LLVMGetBasicBlockTerminator(loop->header), start;
  uint64_t step;
  if (!LLVMIsABranchInst(end) || !LLVMIsConditional(end) || is_forbidden(loop)) return STAYS_ROLLED;
  Value test = LLVMGetCondition(end);
  if (!LLVMIsAICmpInst(test) || !is_counter(without_casts(operand(test, 0)), loop, &start, &step))
    return STAYS_ROLLED;
  Value bound = without_casts(operand(test, 1));
  if (LLVMIsAConstantInt(start) && LLVMIsAConstantInt(bound) &&
      fabs((double)LLVMConstIntGetSExtValue(bound) - (double)LLVMConstIntGetSExtValue(start)) <=
          (double)step * MOST_UNROLLED)
    return UNROLLED;
  return is_small_and_innermost(outline, loop) ? UNROLLED_IN_PART : STAYS_ROLLED;
}

/* ---- The outline ---- */

static void count_forward_jumps(Outline *outline) {
  EACH_ITEM(FlowNode *, node, outline->nodes) {
    Value end = LLVMGetBasicBlockTerminator(node->block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
      FlowNode *next = node_of(outline, LLVMGetSuccessor(end, i));
      next->predecessor_count += next->order > node->order;
    }
  }
}

static void number_dominator_tree(Outline *outline) {
  g_autofree unsigned *below = g_new0(unsigned, outline->nodes->len);
  for (guint at = outline->nodes->len; at-- > 1;)
    below[((FlowNode *)outline->nodes->pdata[at])->dominator->order] += below[at] + 1;
  EACH_ITEM(FlowNode *, node, outline->nodes) {
    if (!node->dominator) continue;
    node->number = node->last_dominated = node->dominator->last_dominated + 1;
    node->dominator->last_dominated += below[node->order] + 1;
  }
}

static bool is_exit_test(const FlowNode *header) {
  Value end = LLVMGetBasicBlockTerminator(header->block);
  return LLVMGetNumSuccessors(end) == 2 &&
         !g_hash_table_contains(header->loop->blocks, LLVMGetSuccessor(end, 1));
}

/* Whether the block runs exactly when its dominator does, once loops are unrolled. The two sides of
 * a branch are assumed to meet again where they join. */
static bool runs_with_dominator(const FlowNode *node) {
  const FlowNode *above = node->dominator;
  if (!above || (heads_loop(node) && node->unrolling != UNROLLED)) return false;
  if (heads_loop(above) && is_exit_test(above))
    return above->unrolling == UNROLLED || g_hash_table_contains(above->loop->blocks, node->block);
  Value end = LLVMGetBasicBlockTerminator(above->block);
  return node->predecessor_count > 1 || LLVMGetNumSuccessors(end) == 1 ||
         LLVMIsAConstantInt(operand(end, 0));
}

static void assign_loops(Outline *outline) {
  EACH_ITEM(const Loop *, loop, outline->loops) {
    GHashTableIter blocks;
    g_hash_table_iter_init(&blocks, loop->blocks);
    for (void *block; g_hash_table_iter_next(&blocks, &block, NULL);) {
      FlowNode *node = node_of(outline, block);
      if (node &&
          (!node->loop || g_hash_table_size(node->loop->blocks) > g_hash_table_size(loop->blocks)))
        node->loop = loop;
    }
  }
}

Outline outline_new(const Program *program, Value function) {
  Outline outline = {program,
                     function,
                     find_loops(function),
                     g_ptr_array_new_with_free_func(g_free),
                     g_hash_table_new(NULL, NULL),
                     g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  g_autoptr(GPtrArray) order = blocks_in_order(function);
  g_autoptr(GHashTable) dominators = find_dominators(order);
  EACH_ITEM(BasicBlock, block, order) {
    FlowNode *node = g_new(FlowNode, 1);
    *node = (FlowNode){.block = block,
                       .order = block_at,
                       .dominator = node_of(&outline, g_hash_table_lookup(dominators, block))};
    g_ptr_array_add(outline.nodes, node);
    g_hash_table_insert(outline.by_block, block, node);
  }
  count_forward_jumps(&outline);
  number_dominator_tree(&outline);
  assign_loops(&outline);
  for (guint at = order->len; at-- > 0;) {
    FlowNode *node = outline.nodes->pdata[at];
    if (heads_loop(node)) node->unrolling = unrolling_of(&outline, node->loop);
  }
  EACH_ITEM(FlowNode *, node, outline.nodes)
  node->leader = runs_with_dominator(node) ? node->dominator->leader : node;
  return outline;
}

void outline_free(Outline *outline) {
  g_ptr_array_unref(outline->loops);
  g_ptr_array_unref(outline->nodes);
  g_hash_table_unref(outline->by_block);
  g_hash_table_unref(outline->forms);
}

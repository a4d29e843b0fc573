#include "compiler/lower/unrolling.h"
#include "compiler/engine.h"
#include <inttypes.h>
#include <math.h>

/* Roughly nvcc's limits, in iterations and in instructions before optimisation. */
enum { MOST_UNROLLED = 128, LARGEST_UNROLLED_IN_PART = 160 };

uint32_t repeating_jump(const Stretch *stretch) {
  return stretch && stretch->loop ? site_of(LLVMGetBasicBlockTerminator(stretch->loop->latch))
                                  : NO_JUMP;
}

bool is_counter(Value value, const Loop *loop, Value *start, uint64_t *step) {
  if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != loop->header ||
      LLVMCountIncoming(value) != 2)
    return false;
  unsigned back = LLVMGetIncomingBlock(value, 1) == loop->latch;
  Value next = LLVMGetIncomingValue(value, back);
  if ((opcode_of(next) != LLVMAdd && opcode_of(next) != LLVMSub) || operand(next, 0) != value ||
      !LLVMIsAConstantInt(operand(next, 1)) || size_of(LLVMTypeOf(value)) > sizeof *step)
    return false;
  *start = LLVMGetIncomingValue(value, !back);
  *step = imaxabs(LLVMConstIntGetSExtValue(operand(next, 1)));
  return *step != 0;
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
  EACH_ITEM(const Stretch *, stretch, outline->stretches) {
    if (!g_hash_table_contains(loop->blocks, stretch->block)) continue;
    if (stretch->loop != loop && stretch_of(outline, stretch->loop->header)->unrolling != UNROLLED)
      return false;
    EACH_IN_BLOCK(instruction, stretch->block) size++;
  }
  return size <= LARGEST_UNROLLED_IN_PART;
}

static Value without_casts(Value value) {
  while (LLVMIsACastInst(value)) value = operand(value, 0);
  return value;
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

static Stretch *common_dominator(Stretch *one, Stretch *other) {
  while (one != other) {
    if (one->order > other->order)
      one = one->dominator;
    else
      other = other->dominator;
  }
  return one;
}

/* One pass over the forward jumps is enough, unless a loop has several entries. */
static void find_dominators(Outline *outline) {
  EACH_ITEM(Stretch *, stretch, outline->stretches) {
    Value end = LLVMGetBasicBlockTerminator(stretch->block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
      Stretch *next = stretch_of(outline, LLVMGetSuccessor(end, i));
      if (next->order <= stretch->order) continue;
      next->dominator = next->dominator ? common_dominator(next->dominator, stretch) : stretch;
      next->predecessor_count++;
    }
  }
}

static void number_dominator_tree(Outline *outline) {
  g_autofree unsigned *below = g_new0(unsigned, outline->stretches->len);
  for (guint at = outline->stretches->len; at-- > 1;)
    below[((Stretch *)outline->stretches->pdata[at])->dominator->order] += below[at] + 1;
  EACH_ITEM(Stretch *, stretch, outline->stretches) {
    if (!stretch->dominator) continue;
    stretch->number = stretch->last_dominated = stretch->dominator->last_dominated + 1;
    stretch->dominator->last_dominated += below[stretch->order] + 1;
  }
}

static bool is_exit_test(const Stretch *header) {
  Value end = LLVMGetBasicBlockTerminator(header->block);
  return LLVMGetNumSuccessors(end) == 2 &&
         !g_hash_table_contains(header->loop->blocks, LLVMGetSuccessor(end, 1));
}

/* Branches are taken to meet again where they join. */
static bool runs_with_dominator(const Stretch *stretch) {
  const Stretch *above = stretch->dominator;
  if (!above || (heads_loop(stretch) && stretch->unrolling != UNROLLED)) return false;
  if (heads_loop(above) && is_exit_test(above))
    return above->unrolling == UNROLLED ||
           g_hash_table_contains(above->loop->blocks, stretch->block);
  Value end = LLVMGetBasicBlockTerminator(above->block);
  return stretch->predecessor_count > 1 || LLVMGetNumSuccessors(end) == 1 ||
         LLVMIsAConstantInt(operand(end, 0));
}

static void assign_loops(Outline *outline) {
  EACH_ITEM(const Loop *, loop, outline->loops) {
    GHashTableIter blocks;
    g_hash_table_iter_init(&blocks, loop->blocks);
    for (void *block; g_hash_table_iter_next(&blocks, &block, NULL);) {
      Stretch *stretch = stretch_of(outline, block);
      if (stretch && (!stretch->loop ||
                      g_hash_table_size(stretch->loop->blocks) > g_hash_table_size(loop->blocks)))
        stretch->loop = loop;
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
  EACH_ITEM(BasicBlock, block, order) {
    Stretch *stretch = g_new(Stretch, 1);
    *stretch = (Stretch){.block = block, .order = block_at};
    g_ptr_array_add(outline.stretches, stretch);
    g_hash_table_insert(outline.by_block, block, stretch);
  }
  find_dominators(&outline);
  number_dominator_tree(&outline);
  assign_loops(&outline);
  for (guint at = order->len; at-- > 0;) {
    Stretch *stretch = outline.stretches->pdata[at];
    if (heads_loop(stretch)) stretch->unrolling = unrolling_of(&outline, stretch->loop);
  }
  EACH_ITEM(Stretch *, stretch, outline.stretches)
  stretch->leader = runs_with_dominator(stretch) ? stretch->dominator->leader : stretch;
  return outline;
}

void outline_free(Outline *outline) {
  g_ptr_array_unref(outline->loops);
  g_ptr_array_unref(outline->stretches);
  g_hash_table_unref(outline->by_block);
  g_hash_table_unref(outline->forms);
}

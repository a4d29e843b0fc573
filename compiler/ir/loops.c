#include "compiler/ir/loops.h"
#include <inttypes.h>

static void add_with_predecessors(Loop *loop, BasicBlock block) {
  if (!g_hash_table_add(loop->blocks, block)) return;
  EACH_USE(use, LLVMBasicBlockAsValue(block)) {
    Value jump = LLVMIsAInstruction(LLVMGetUser(use));
    if (jump) add_with_predecessors(loop, LLVMGetInstructionParent(jump));
  }
}

static void free_loop(void *loop) {
  g_hash_table_unref(((Loop *)loop)->blocks);
  g_free(loop);
}

GPtrArray *find_loops(Value function) {
  GPtrArray *loops = g_ptr_array_new_with_free_func(free_loop);
  g_autoptr(GPtrArray) order = blocks_in_order(function);
  g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
  EACH_ITEM(BasicBlock, block, order) {
    g_hash_table_add(earlier, block);
    Value end = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
      BasicBlock target = LLVMGetSuccessor(end, i);
      if (!g_hash_table_contains(earlier, target)) continue;
      Loop *loop = g_new(Loop, 1);
      *loop = (Loop){target, block, g_hash_table_new(NULL, NULL)};
      g_hash_table_add(loop->blocks, target);
      add_with_predecessors(loop, block);
      g_ptr_array_add(loops, loop);
    }
  }
  return loops;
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

Value next_iteration_value(const Loop *loop, Value phi) {
  unsigned at = 0;
  while (LLVMGetIncomingBlock(phi, at) != loop->latch) at++;
  return LLVMGetIncomingValue(phi, at);
}

Value loop_condition(const Loop *loop) {
  Value end = LLVMGetBasicBlockTerminator(loop->header);
  if (!LLVMIsABranchInst(end) || !LLVMIsConditional(end) ||
      g_hash_table_contains(loop->blocks, LLVMGetSuccessor(end, 1)))
    return NULL;
  return LLVMIsAICmpInst(LLVMGetCondition(end));
}

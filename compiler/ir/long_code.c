#include "compiler/ir/long_code.h"
#include "compiler/ir/backend.h"

#define HUGE_TAG "cuemu-huge"

/* In instructions. A block is split if it is at least twice as long as a piece. */
enum { SMALLEST_HUGE = 5000, PIECE = 300 };

/* Moves the instructions before `cut` into a block of their own, which takes the jumps to `block`.
 */
static void split_before(BasicBlock block, Value cut) {
  BasicBlock head = LLVMInsertBasicBlockInContext(context, block, "");
  EACH_USE(use, LLVMBasicBlockAsValue(block)) {
    Value jump = LLVMIsAInstruction(LLVMGetUser(use));
    for (unsigned i = 0; jump && i < operand_count(jump); i++)
      if (LLVMGetOperandUse(jump, i) == use) LLVMSetOperand(jump, i, LLVMBasicBlockAsValue(head));
  }
  LLVMPositionBuilderAtEnd(builder, head);
  LLVMSetCurrentDebugLocation2(builder, NULL);
  for (Value instruction; (instruction = LLVMGetFirstInstruction(block)) != cut;) {
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilder(builder, instruction);
  }
  LLVMBuildBr(builder, block);
}

/* LLVM joins a block to its only predecessor, unless its address has been taken. */
static void keep_apart(BasicBlock block) {
  LLVMBlockAddress(LLVMGetBasicBlockParent(block), block);
}

static void split_block(BasicBlock block) {
  g_autoptr(GPtrArray) movable = g_ptr_array_new();
  EACH_IN_BLOCK(instruction, block) {
    g_ptr_array_add(movable, instruction);
    if (LLVMIsAPHINode(instruction) || LLVMIsAAllocaInst(instruction))
      g_ptr_array_set_size(movable, 0);
  }
  if (movable->len < 2 * PIECE) return;
  for (guint at = PIECE; at + PIECE <= movable->len; at += PIECE) {
    split_before(block, movable->pdata[at]);
    if (at > PIECE) keep_apart(LLVMGetPreviousBasicBlock(block));
  }
  keep_apart(block);
}

void split_long_blocks(Module module) {
  EACH_FUNCTION(function, module) {
    if (has_function_attribute(function, "optnone")) continue;
    EACH_BLOCK(block, function) split_block(block);
  }
}

bool is_huge(Value function) {
  size_t size = 0;
  if (LLVMIsDeclaration(function)) return false;
  EACH_INSTRUCTION(instruction, function) size++;
  return size >= SMALLEST_HUGE;
}

void spare_huge_functions(Module module) {
  bool any = false;
  EACH_FUNCTION(function, module) {
    if (!is_huge(function)) continue;
    set_function_tag(function, HUGE_TAG, "");
    /* To inline a call, LLVM moves the whole rest of its block. */
    EACH_BLOCK(block, function) split_block(block);
    any = true;
  }
  if (!any) return;
  module_run_passes(module, "always-inline,globaldce,function(sroa,early-cse,simplifycfg,adce)");
  EACH_FUNCTION(function, module) {
    if (!function_tag(function, HUGE_TAG)) continue;
    remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    add_function_attribute(function, "noinline");
    add_function_attribute(function, "optnone");
  }
}

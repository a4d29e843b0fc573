#include "compiler/ir/long_code.h"
#include "compiler/ir/backend.h"

#define HUGE_TAG "cuemu-huge"

/* In instructions. A block is split if it is at least twice as long as a piece. */
enum { SMALLEST_HUGE = 5000, PIECE = 300 };
enum { MOST_BLOCKS_AROUND_CONSTANTS = 800, LONGEST_AROUND_CONSTANTS = 2 * SMALLEST_HUGE };

static void redirect_jumps(BasicBlock from, BasicBlock to) {
  EACH_USE(use, LLVMBasicBlockAsValue(from)) {
    Value jump = LLVMIsAInstruction(LLVMGetUser(use));
    for (unsigned i = 0; jump && i < operand_count(jump); i++)
      if (LLVMGetOperandUse(jump, i) == use) LLVMSetOperand(jump, i, LLVMBasicBlockAsValue(to));
  }
}

/* Moves the instructions that come before `end` in its block to the builder. */
static void move_up_to(Value end) {
  LLVMSetCurrentDebugLocation2(builder, NULL);
  for (Value first; (first = LLVMGetFirstInstruction(LLVMGetInstructionParent(end))) != end;) {
    g_autofree char *name = g_strdup(name_of(first));
    LLVMInstructionRemoveFromParent(first);
    LLVMInsertIntoBuilderWithName(builder, first, name);
  }
}

/* The block keeps its end, so that the phis of its successors stay right. */
static BasicBlock split_off_head(BasicBlock block, Value cut) {
  BasicBlock head = LLVMInsertBasicBlockInContext(context, block, "");
  redirect_jumps(block, head);
  LLVMPositionBuilderAtEnd(builder, head);
  move_up_to(cut);
  LLVMBuildBr(builder, block);
  return head;
}

static void split_block(BasicBlock block, GPtrArray *heads) {
  g_autoptr(GPtrArray) cuts = g_ptr_array_new();
  EACH_IN_BLOCK(instruction, block) {
    g_ptr_array_add(cuts, instruction);
    if (LLVMIsAPHINode(instruction) || LLVMIsAAllocaInst(instruction))
      g_ptr_array_set_size(cuts, 0);
  }
  for (guint at = PIECE; at + PIECE <= cuts->len; at += PIECE)
    g_ptr_array_add(heads, split_off_head(block, cuts->pdata[at]));
}

static BasicBlock rest_after(BasicBlock head) {
  return LLVMGetSuccessor(LLVMGetBasicBlockTerminator(head), 0);
}

static void join(BasicBlock head) {
  BasicBlock rest = rest_after(head);
  LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(rest));
  move_up_to(LLVMGetBasicBlockTerminator(head));
  redirect_jumps(head, rest);
  LLVMDeleteBasicBlock(head);
}

void run_passes_on_short_blocks(Module module, const char *passes) {
  g_autoptr(GPtrArray) heads = g_ptr_array_new();
  EACH_FUNCTION(function, module) { EACH_BLOCK(block, function) split_block(block, heads); }
  module_run_passes(module, passes);
  /* From the last, so that each instruction moves only once. */
  while (heads->len) join(g_ptr_array_steal_index(heads, heads->len - 1));
}

/* LLVM joins a block to its only predecessor, unless its address has been taken. */
static void split_for_good(Value function) {
  g_autoptr(GPtrArray) heads = g_ptr_array_new();
  EACH_BLOCK(block, function) split_block(block, heads);
  EACH_ITEM(BasicBlock, head, heads) LLVMBlockAddress(function, rest_after(head));
}

void split_long_blocks(Module module) {
  EACH_FUNCTION(function, module) {
    if (!has_function_attribute(function, "optnone")) split_for_good(function);
  }
}

size_t length_of(Value function) {
  size_t length = 0;
  if (LLVMIsDeclaration(function)) return 0;
  EACH_INSTRUCTION(instruction, function) length++;
  return length;
}

bool is_huge(Value function) { return length_of(function) >= SMALLEST_HUGE; }

static void exempt(Value function) {
  remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
  add_function_attribute(function, "noinline");
  add_function_attribute(function, "optnone");
}

void spare_huge_loops(Module module) {
  EACH_FUNCTION(function, module) {
    if (length_of(function) > LONGEST_AROUND_CONSTANTS ||
        (LLVMCountBasicBlocks(function) > MOST_BLOCKS_AROUND_CONSTANTS && is_huge(function))) {
      split_for_good(function);
      exempt(function);
    }
  }
}

void spare_huge_functions(Module module) {
  bool any = false;
  EACH_FUNCTION(function, module) {
    if (!is_huge(function)) continue;
    set_function_tag(function, HUGE_TAG, "");
    /* To inline a call, LLVM moves the whole rest of its block. */
    split_for_good(function);
    any = true;
  }
  if (!any) return;
  /* The time of SROA is that of its variables times the blocks, and inlining adds blocks. */
  module_run_passes(module,
                    "function(sroa),always-inline,globaldce,function(early-cse,simplifycfg,adce)");
  EACH_FUNCTION(function, module) {
    if (function_tag(function, HUGE_TAG)) exempt(function);
  }
}

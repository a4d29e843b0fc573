#include "compiler/ir/dominators.h"
#include "compiler/ir/pointers.h"
#include "compiler/lower/carving/carving.h"

/* `answers` maps each value that was visited to itself if it is uniform. While a value is being
 * visited it maps to NULL, so whatever depends on itself is not uniform. */
static bool is_uniform(Value value, GHashTable *answers);

static bool are_operands_uniform(Value user, unsigned count, GHashTable *answers) {
  for (unsigned i = 0; i < count; i++)
    if (!is_uniform(operand(user, i), answers)) return false;
  return true;
}

static bool is_uniform_argument(Value argument, GHashTable *answers) {
  Value function = LLVMGetParamParent(argument);
  if (function_tag(function, KERNEL_TAG)) return true;
  unsigned at = 0;
  while (LLVMGetParam(function, at) != argument) at++;
  EACH_USE(use, function) {
    Value call = LLVMGetUser(use);
    if (callee_of(call) != function || !is_uniform(operand(call, at), answers)) return false;
  }
  return !function_tag(function, POINTED_TO_TAG);
}

static bool is_uniform_branch(BasicBlock block, GHashTable *answers) {
  Value jump = LLVMGetBasicBlockTerminator(block);
  if (LLVMGetNumSuccessors(jump) < 2) return true;
  return is_uniform(LLVMIsABranchInst(jump) ? LLVMGetCondition(jump) : operand(jump, 0), answers);
}

/* All threads must also take the same way to the phi, from the block that dominates it. */
static bool is_uniform_phi(Value phi, GHashTable *answers) {
  if (!are_operands_uniform(phi, operand_count(phi), answers)) return false;
  g_autoptr(GPtrArray) blocks = blocks_in_order(function_of(phi));
  g_autoptr(GHashTable) dominators = find_dominators(blocks);
  BasicBlock top = g_hash_table_lookup(dominators, LLVMGetInstructionParent(phi));
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
    for (BasicBlock block = LLVMGetIncomingBlock(phi, i); block;
         block = block == top ? NULL : g_hash_table_lookup(dominators, block))
      if (!is_uniform_branch(block, answers)) return false;
  return true;
}

static bool are_results_uniform(Value function, GHashTable *answers) {
  EACH_BLOCK(block, function) {
    Value end = LLVMGetBasicBlockTerminator(block);
    if (LLVMIsAReturnInst(end) && !are_operands_uniform(end, operand_count(end), answers))
      return false;
  }
  return true;
}

static bool is_uniform_call(Value call, GHashTable *answers) {
  if (calls(call, "__cuemu_register")) {
    Value which = LLVMIsAConstantInt(operand(call, 0));
    return which && LLVMConstIntGetZExtValue(which) >= CUEMU_BLOCK_IDX &&
           LLVMConstIntGetZExtValue(which) != CUEMU_THREAD_RANK;
  }
  Value callee = callee_of(call);
  if (!callee || variable_number(call)) return callee != NULL;
  if (!LLVMIsDeclaration(callee)) return are_results_uniform(callee, answers);
  return LLVMGetIntrinsicID(callee) &&
         are_operands_uniform(call, LLVMGetNumArgOperands(call), answers);
}

static bool decide(Value value, GHashTable *answers) {
  if (LLVMIsAArgument(value)) return is_uniform_argument(value, answers);
  if (LLVMIsAPHINode(value)) return is_uniform_phi(value, answers);
  if (LLVMIsACallInst(value)) return is_uniform_call(value, answers);
  return LLVMIsAInstruction(value) && !LLVMIsAAllocaInst(value) &&
         are_operands_uniform(value, operand_count(value), answers);
}

static bool is_uniform(Value value, GHashTable *answers) {
  void *answer;
  if (LLVMIsAConstant(value)) return true;
  if (g_hash_table_lookup_extended(answers, value, NULL, &answer)) return answer;
  g_hash_table_insert(answers, value, NULL);
  if (!decide(value, answers)) return false;
  g_hash_table_insert(answers, value, value);
  return true;
}

bool is_block_uniform(Value value, Value given) {
  g_autoptr(GHashTable) answers = g_hash_table_new(NULL, NULL);
  if (given) g_hash_table_add(answers, given);
  return is_uniform(value, answers);
}

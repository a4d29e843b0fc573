/* Signed overflow wraps, as a GPU's instructions do. Hashes and random number generators rely on
 * it.
 *
 * Loop counters and array indices are the exceptions. LLVM has to know that they do not overflow to
 * see which addresses are consecutive, and nvcc assumes the same of them. They can only be told
 * from other values after inlining, so all signed arithmetic first loses its `nsw` flag, and these
 * get it back later. */
#include "compiler/ir/loops.h"
#include "compiler/lower/arithmetic/arithmetic.h"

#define SIGNED_METADATA "cuemu.signed"

static bool is_sum_or_product(Value value) {
  LLVMOpcode opcode = opcode_of(value);
  return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul;
}

/* -fwrapv would do the same, but then clang would no longer warn of an overflow in constants. */
void make_wrapping(Value instruction) {
  if (!is_sum_or_product(instruction) || !LLVMGetNSW(instruction)) return;
  LLVMSetNSW(instruction, false);
  set_metadata(instruction, SIGNED_METADATA, 1);
}

static void assume_no_overflow(Value instruction) {
  if (metadata_of(instruction, SIGNED_METADATA)) LLVMSetNSW(instruction, true);
}

/* The step of `for (int i = a; i < b; i += 4)`; NULL for a loop of another form. */
static Value step_toward_bound(const Loop *loop) {
  Value test = loop_condition(loop), counter = test ? operand(test, 0) : NULL, start;
  uint64_t stride;
  if (!test || !is_counter(counter, loop, &start, &stride)) return NULL;
  Value step = next_iteration_value(loop, counter);
  bool rises = (LLVMConstIntGetSExtValue(operand(step, 1)) > 0) == (opcode_of(step) == LLVMAdd);
  LLVMIntPredicate relation = LLVMGetICmpPredicate(test);
  bool is_bounded = rises ? relation == LLVMIntSLT || relation == LLVMIntSLE
                          : relation == LLVMIntSGT || relation == LLVMIntSGE;
  return is_bounded && !LLVMGetNextUse(LLVMGetFirstUse(step)) ? step : NULL;
}

/* Whether the value is used only to compute addresses. `indices` holds the later instructions for
 * which that is already known. */
static bool is_only_an_index(Value value, GHashTable *indices) {
  if (!is_sum_or_product(value) && opcode_of(value) != LLVMSExt) return false;
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (!LLVMIsAGetElementPtrInst(user) && !g_hash_table_contains(indices, user)) return false;
  }
  return true;
}

/* `row * width` keeps wrapping, so that the checks see where a matrix is too large for an int. */
static bool is_product_of_variables(Value value) {
  return opcode_of(value) == LLVMMul && !LLVMIsAConstant(operand(value, 0)) &&
         !LLVMIsAConstant(operand(value, 1));
}

static void assume_indices_fit(Value function, GHashTable *indices) {
  g_autoptr(GPtrArray) blocks = blocks_in_order(function);
  for (guint at = blocks->len; at--;)
    for (Value value = LLVMGetLastInstruction(blocks->pdata[at]); value;
         value = LLVMGetPreviousInstruction(value)) {
      if (!is_only_an_index(value, indices)) continue;
      g_hash_table_add(indices, value);
      if (!is_product_of_variables(value)) assume_no_overflow(value);
    }
}

void assume_counters_and_indices_fit(Value function) {
  if (LLVMIsDeclaration(function)) return;
  g_autoptr(GPtrArray) loops = find_loops(function);
  g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL);
  EACH_ITEM(const Loop *, loop, loops) {
    Value step = step_toward_bound(loop);
    if (!step) continue;
    assume_no_overflow(step);
    /* What only serves as the counter's start or bound is then an index too. */
    g_hash_table_add(indices, operand(step, 0));
    g_hash_table_add(indices, loop_condition(loop));
  }
  assume_indices_fit(function, indices);
}

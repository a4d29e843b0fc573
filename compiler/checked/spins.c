/* Each loop tells the machine what it carries from one iteration to the next, so that a spin, whose
 * state repeats, can be told from a long computation. See emu/deadlock.h. */
#include "compiler/checked/checked.h"
#include "compiler/ir/loops.h"

enum { MOST_PAID_ITERATIONS = 1 << 14 };

/* A count of tries that nothing in the loop looks at cannot end it. */
static bool matters(const Loop *loop, Value value, GHashTable *seen) {
  if (!g_hash_table_add(seen, value)) return false;
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (!loop_contains(loop, user) || mark_of(user, UNCHECKED_MARK)) continue;
    if (site_of(user) || accessed_pointer(user) || LLVMIsATerminatorInst(user) ||
        matters(loop, user, seen))
      return true;
  }
  return false;
}

static bool changes_local(Value instruction) {
  bool transfers = is_memory_copy(instruction) || is_memory_fill(instruction);
  if ((!transfers && !LLVMIsAStoreInst(instruction)) || mark_of(instruction, UNCHECKED_MARK))
    return false;
  return LLVMIsAAllocaInst(pointer_root(operand(instruction, !transfers)));
}

/* NULL for a type that does not fit. */
static Value as_bits(Value value) {
  Type type = LLVMTypeOf(value);
  if (is_pointer(value)) return LLVMBuildPtrToInt(builder, value, I64, "");
  if (is_aggregate(type) || size_of(type) > 8) return NULL;
  Type bits = LLVMIntTypeInContext(context, LLVMSizeOfTypeInBits(layout, type));
  return LLVMBuildZExtOrBitCast(builder, LLVMBuildBitCast(builder, value, bits, ""), I64, "");
}

static Value state_of(const Loop *loop) {
  GHashTableIter blocks;
  g_hash_table_iter_init(&blocks, loop->blocks);
  for (void *block; g_hash_table_iter_next(&blocks, &block, NULL);) {
    EACH_IN_BLOCK(instruction, block) {
      if (changes_local(instruction)) return i64(0);
    }
  }
  Value state = i64(1);
  EACH_IN_BLOCK(phi, loop->header) {
    if (!LLVMIsAPHINode(phi)) break;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (!matters(loop, phi, seen)) continue;
    unsigned at = 0;
    while (LLVMGetIncomingBlock(phi, at) != loop->latch) at++;
    Value bits = as_bits(LLVMGetIncomingValue(phi, at));
    if (!bits) return i64(0);
    state =
        LLVMBuildAdd(builder, LLVMBuildMul(builder, state, i64(0x9e3779b97f4a7c15U), ""), bits, "");
  }
  return state;
}

static bool is_small_constant(Value value, int64_t *number) {
  if (!LLVMIsAConstantInt(value) || size_of(LLVMTypeOf(value)) < 4 ||
      size_of(LLVMTypeOf(value)) > 8)
    return false;
  *number = LLVMConstIntGetSExtValue(value);
  return *number >= 0 && *number < INT32_MAX / 2;
}

/* For `for (i = 0; i < 16; i++)` and the like; else 0. `*entry` is the jump that starts it. */
static uint32_t count_iterations(const Loop *loop, Value *entry) {
  Value branch = LLVMGetBasicBlockTerminator(loop->header);
  if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) ||
      g_hash_table_contains(loop->blocks, LLVMGetSuccessor(branch, 1)))
    return 0;
  Value test = LLVMIsAICmpInst(LLVMGetCondition(branch));
  Value counter = test ? LLVMIsAPHINode(operand(test, 0)) : NULL;
  if (!counter || LLVMGetInstructionParent(counter) != loop->header ||
      LLVMCountIncoming(counter) != 2 ||
      (LLVMGetICmpPredicate(test) != LLVMIntSLT && LLVMGetICmpPredicate(test) != LLVMIntULT))
    return 0;
  unsigned back = LLVMGetIncomingBlock(counter, 1) == loop->latch;
  Value next = LLVMGetIncomingValue(counter, back);
  int64_t first, step, end;
  if (opcode_of(next) != LLVMAdd || operand(next, 0) != counter ||
      !is_small_constant(operand(next, 1), &step) ||
      !is_small_constant(LLVMGetIncomingValue(counter, !back), &first) ||
      !is_small_constant(operand(test, 1), &end) || !step || end <= first)
    return 0;
  *entry = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(counter, !back));
  return (end - first + step - 1) / step;
}

/* Lanes that `continue` meet the others at the loop's end. */
static uint32_t last_latch_site(GPtrArray *loops, BasicBlock header) {
  uint32_t last = 0;
  EACH_ITEM(const Loop *, loop, loops) {
    if (loop->header == header)
      last = larger(last, site_of(LLVMGetBasicBlockTerminator(loop->latch)));
  }
  return last;
}

void poll_in_loops(Value function) {
  g_autoptr(GPtrArray) loops = find_loops(function);
  EACH_ITEM(const Loop *, loop, loops) {
    Value jump = LLVMGetBasicBlockTerminator(loop->latch);
    Value entry;
    uint32_t iterations = count_iterations(loop, &entry);
    bool is_short = iterations && iterations <= MOST_PAID_ITERATIONS;
    if (is_short) {
      build_before(entry);
      HOOK_CALL("hook_pay_for_loop", i32(iterations));
    }
    build_before(jump);
    HOOK_CALL(is_short ? "hook_paid_loop" : "hook_loop", state_of(loop),
              i32(last_latch_site(loops, loop->header)));
  }
}

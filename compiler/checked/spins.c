/* Each loop tells the machine what it carries from one iteration to the next, so that a spin, whose
 * state repeats, can be told from a long computation. See emu/deadlock.h. */
#include "compiler/checked/checked.h"
#include "compiler/ir/loops.h"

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
    build_before(jump);
    HOOK_CALL("hook_loop", state_of(loop), i32(last_latch_site(loops, loop->header)));
  }
}

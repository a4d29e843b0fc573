/* Finds everything that a loop's exit conditions depend on, through data and through control flow
 * (a backward slice). When in doubt it says that the loop may wait, since a waiting loop that never
 * yields would hang. */
#include "compiler/lower/loop_exits.h"
#include "compiler/ir/pointers.h"
#include "compiler/ir/program.h"

typedef struct {
  BasicBlock header;
  GHashTable *blocks; /* of all the loops that share the header */
  unsigned latch_count;
  bool has_whole_loop;
  GHashTable *seen;
  GPtrArray *slice; /* instructions, and blocks on whose execution an exit depends */
} Slice;

static void add(Slice *slice, Value value) {
  BasicBlock block = LLVMValueIsBasicBlock(value) ? LLVMValueAsBasicBlock(value)
                     : LLVMIsAInstruction(value)  ? LLVMGetInstructionParent(value)
                                                  : NULL;
  if (g_hash_table_contains(slice->blocks, block) && g_hash_table_add(slice->seen, value))
    g_ptr_array_add(slice->slice, value);
}

static void add_jumps_to(Slice *slice, BasicBlock block) {
  EACH_USE(use, LLVMBasicBlockAsValue(block)) add(slice, LLVMGetUser(use));
}

/* Any store in the loop may have written the local variable. */
static void add_whole_loop(Slice *slice) {
  if (slice->has_whole_loop) return;
  slice->has_whole_loop = true;
  EACH_BLOCK(block, LLVMGetBasicBlockParent(slice->header)) {
    EACH_IN_BLOCK(instruction, block) add(slice, instruction);
  }
}

static bool hears_other_threads(Value instruction) {
  if (LLVMIsALoadInst(instruction)) return LLVMGetVolatile(instruction);
  return is_device_call(instruction) ||
         (calls_prefix(instruction, "__cuemu_") && !is_pure(callee_of(instruction)) &&
          !calls(instruction, "__cuemu_warp"));
}

/* Adds what the instruction depends on to the slice. Returns the site flags that the instruction
 * itself implies. */
static unsigned follow(Slice *slice, Value instruction) {
  BasicBlock block = LLVMGetInstructionParent(instruction);
  for (unsigned i = 0; i < operand_count(instruction); i++)
    if (!LLVMValueIsBasicBlock(operand(instruction, i))) add(slice, operand(instruction, i));
  if (LLVMIsATerminatorInst(instruction)) add(slice, LLVMBasicBlockAsValue(block));
  if (LLVMIsAPHINode(instruction) && (block != slice->header || slice->latch_count > 1))
    add_jumps_to(slice, block);
  if (LLVMIsALoadInst(instruction) && LLVMIsAAllocaInst(pointer_root(operand(instruction, 0)))) {
    add_whole_loop(slice);
    return 0;
  }
  if (hears_other_threads(instruction)) return SITE_POLL;
  return LLVMIsALoadInst(instruction) || is_memory_copy(instruction) ? SITE_EXIT_READS_MEMORY : 0;
}

static void add_exits(Slice *slice) {
  EACH_BLOCK(block, LLVMGetBasicBlockParent(slice->header)) {
    Value jump = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
      if (!g_hash_table_contains(slice->blocks, LLVMGetSuccessor(jump, i))) add(slice, jump);
  }
}

unsigned loop_exit_flags(GPtrArray *loops, BasicBlock header) {
  g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) values = g_ptr_array_new();
  Slice slice = {header, blocks, 0, false, seen, values};
  EACH_ITEM(const Loop *, loop, loops) {
    if (loop->header != header) continue;
    slice.latch_count++;
    EACH_BLOCK(block, LLVMGetBasicBlockParent(header)) {
      if (g_hash_table_contains(loop->blocks, block)) g_hash_table_add(blocks, block);
    }
  }
  add_exits(&slice);
  /* Only a trap or a return in a callee can end a loop that has no exit. */
  unsigned flags = values->len ? 0 : SITE_POLL;
  EACH_ITEM(Value, value, values) {
    if (!LLVMValueIsBasicBlock(value))
      flags |= follow(&slice, value);
    else if (LLVMValueAsBasicBlock(value) != header)
      add_jumps_to(&slice, LLVMValueAsBasicBlock(value));
  }
  return flags;
}

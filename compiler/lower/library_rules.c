/* Carries out the rules of compat/libraries.c that change a library's code. */
#include "compiler/compat/libraries.h"
#include "compiler/lower/lower.h"

/* ---- Look-back between blocks ----
 *
 * CUB compacts an array in place. Each block reads its part and then publishes a count, and a block
 * writes only after it has seen the counts of all blocks before it. That orders the writes after
 * the reads, but the code has no fence that says so. We make the counts release and acquire
 * operations. */

static bool is_in_look_back(Value instruction) {
  for (LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction); location;
       location = LLVMDILocationGetInlinedAt(location))
    if (location_has_rule(location, FILE_LOOKS_BACK)) return true;
  return false;
}

/* Each lane reads another block's count, and lane 0 then publishes for the whole warp, so the
 * warp's vote has to order memory too. */
static void order_look_back(Value call) {
  if (calls(call, "__cuemu_warp") && operand(call, 0) == i32(CUEMU_VOTE_ANY) &&
      is_in_look_back(call)) {
    build_before(call);
    CALL(I64, "__cuemu_warp", i32(CUEMU_WARP_SYNC), operand(call, 1), i64(0), i32(0), i32(32));
  }
  if (!calls(call, "__cuemu_atomic") || !is_in_look_back(call) ||
      !LLVMIsAConstantInt(operand(call, 3)) || operand(call, 4) != i32(CUEMU_RELAXED))
    return;
  unsigned op = CUEMU_ATOMIC_OP(LLVMConstIntGetZExtValue(operand(call, 3)));
  if (op == CUEMU_ATOMIC_LOAD || op == CUEMU_ATOMIC_STORE)
    LLVMSetOperand(call, 4, i32(op == CUEMU_ATOMIC_LOAD ? CUEMU_ACQUIRE : CUEMU_RELEASE));
}

void apply_library_rules(Program *program) {
  g_autoptr(GHashTable) compacting = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) {
    if (program_kernel(program, function) && library_rule(KERNEL_COMPACTS, name_of(function)))
      add_reachable(compacting, function);
  }
  EACH_ITEM(Value, function, functions) {
    if (!g_hash_table_contains(compacting, function)) continue;
    EACH_INSTRUCTION(instruction, function) order_look_back(instruction);
  }
}

/* Carries out the rules of compat/libraries.c that change a library's code. */
#include "compiler/compat/libraries.h"
#include "compiler/ir/pointers.h"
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

/* ---- Objects that move as words ----
 *
 * CUB loads and stores any type as integers, padding included. An integer has one taint, so
 * uninitialised padding would taint the members beside it. We turn such a move into a copy, which
 * keeps a taint for each byte. */

static bool is_word_access(Value access) {
  return accessed_pointer(access) && !LLVMGetVolatile(access) &&
         !metadata_of(access, UNCHECKED_METADATA);
}

static bool is_word_move(Value access) {
  return location_has_rule(LLVMInstructionGetDebugLoc(access), FILE_MOVES_WORDS);
}

static void move_as_bytes(Value store) {
  Value load = LLVMIsALoadInst(operand(store, 0));
  if (!load || !is_kind(load, LLVMIntegerTypeKind) || !is_word_access(load) ||
      !is_word_access(store) || !(is_word_move(load) || is_word_move(store)) ||
      LLVMGetNextUse(LLVMGetFirstUse(load)))
    return;
  uint64_t bytes = size_of(LLVMTypeOf(load));
  Value word = build_alloca(function_of(store), LLVMArrayType(I8, bytes), bytes, "word");
  build_before(load);
  LLVMBuildMemCpy(builder, word, 1, operand(load, 0), LLVMGetAlignment(load), i64(bytes));
  build_before(store);
  LLVMBuildMemCpy(builder, operand(store, 1), LLVMGetAlignment(store), word, 1, i64(bytes));
  replace_instruction(store, NULL);
  replace_instruction(load, NULL);
}

void apply_library_rules(Program *program) {
  g_autoptr(GHashTable) compacting = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) {
    if (program_kernel(program, function) && library_rule(KERNEL_COMPACTS, name_of(function)))
      add_reachable(compacting, function);
  }
  EACH_ITEM(Value, function, functions) {
    g_autoptr(GPtrArray) code = g_ptr_array_new();
    g_autoptr(GPtrArray) stores = g_ptr_array_new();
    EACH_INSTRUCTION(instruction, function) {
      g_ptr_array_add(LLVMIsAStoreInst(instruction) ? stores : code, instruction);
    }
    if (g_hash_table_contains(compacting, function)) {
      EACH_ITEM(Value, instruction, code) order_look_back(instruction);
    }
    EACH_ITEM(Value, store, stores) move_as_bytes(store);
  }
}

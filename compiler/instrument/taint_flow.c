/* Finds the values that may be tainted. The others, which include most index arithmetic, need no
 * taint at run time. */
#include "compiler/instrument/checker.h"

static Value only_user(Value value) {
  LLVMUseRef use = LLVMGetFirstUse(value);
  return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

/* Setting a bit-field reads the word around it, which need not have been written. */
static bool sets_bit_field(Value load) {
  Value cleared = only_user(load);
  if (!cleared || opcode_of(cleared) != LLVMAnd || !g_str_has_prefix(name_of(cleared), "bf.clear"))
    return false;
  Value next = only_user(cleared);
  if (next && opcode_of(next) == LLVMOr) next = only_user(next);
  return next && LLVMIsAStoreInst(next) && operand(next, 1) == operand(load, 0);
}

static bool may_be_tainted(const Checker *checker, Value value) {
  return g_hash_table_contains(checker->maybe_tainted, value);
}

static bool may_read_taint(Checker *checker, Value access, Value pointer) {
  const Local *local = local_of(checker, pointer);
  int64_t offset;
  return !local || local->may_be_tainted ||
         (site_of(access) && !pointer_constant_offset(pointer, local->base, &offset));
}

static bool gives_taint(Checker *checker, Value instruction) {
  if (LLVMIsALoadInst(instruction))
    return may_read_taint(checker, instruction, operand(instruction, 0)) &&
           !sets_bit_field(instruction);
  if (metadata_of(instruction, UNSET_METADATA) || is_device_call(instruction) ||
      calls(instruction, "__cuemu_warp") || calls(instruction, "__cuemu_atomic"))
    return true;
  for (unsigned i = 0; i < operand_count(instruction); i++)
    if (may_be_tainted(checker, operand(instruction, i))) return true;
  return false;
}

/* Returns whether it found another value or variable that may be tainted. */
static bool visit(Checker *checker, Value instruction) {
  if (calls(instruction, "__cuemu_note_tainted"))
    return g_hash_table_add(checker->maybe_tainted, operand(instruction, 1));
  if (LLVMIsAStoreInst(instruction) || is_memory_copy(instruction)) {
    bool is_store = LLVMIsAStoreInst(instruction);
    Local *local = local_of(checker, operand(instruction, is_store));
    if (!local || local->may_be_tainted || !LLVMIsAAllocaInst(local->base) ||
        metadata_of(instruction, UNCHECKED_METADATA))
      return false;
    return local->may_be_tainted =
               is_store ? may_be_tainted(checker, operand(instruction, 0))
                        : may_read_taint(checker, instruction, operand(instruction, 1));
  }
  if (is_kind(instruction, LLVMVoidTypeKind) || may_be_tainted(checker, instruction) ||
      !gives_taint(checker, instruction))
    return false;
  return g_hash_table_add(checker->maybe_tainted, instruction);
}

void find_maybe_tainted(Checker *checker) {
  bool is_kernel = program_kernel(checker->program, checker->function);
  for (unsigned i = 0; !is_kernel && i < LLVMCountParams(checker->function); i++)
    g_hash_table_add(checker->maybe_tainted, LLVMGetParam(checker->function, i));
  for (bool learned = true; learned;) {
    learned = false;
    EACH_ITEM(Value, instruction, checker->code) learned |= visit(checker, instruction);
  }
}

bool only_moves(Value instruction) {
  switch (opcode_of(instruction)) {
  case LLVMBitCast:
  case LLVMTrunc:
  case LLVMZExt:
  case LLVMSExt:
  case LLVMPtrToInt:
  case LLVMIntToPtr:
  case LLVMAddrSpaceCast:
  case LLVMFreeze:
  case LLVMExtractElement:
  case LLVMInsertElement:
  case LLVMShuffleVector: return true;
  default: return false;
  }
}

static bool leads_to_copy(const Checker *checker, Value value, GHashTable *seen) {
  /* A call that has been instrumented already was replaced by one that only has a taint. */
  if (!may_be_tainted(checker, value)) return g_hash_table_contains(checker->taints, value);
  if (!g_hash_table_add(seen, value)) return false;
  if (!LLVMIsAPHINode(value)) return !LLVMIsABinaryOperator(value) && !calls_prefix(value, "llvm.");
  for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
    if (leads_to_copy(checker, LLVMGetIncomingValue(value, i), seen)) return true;
  return false;
}

bool may_be_copied(const Checker *checker, Value phi) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  return leads_to_copy(checker, phi, seen);
}

bool is_only_stored(Value load) {
  if (!is_kind(load, LLVMIntegerTypeKind) && !is_kind(load, LLVMVectorTypeKind)) return false;
  EACH_USE(use, load) {
    if (!LLVMIsAStoreInst(LLVMGetUser(use))) return false;
  }
  return true;
}

/* Checks that a local variable is used only within its scope, which compiler/annotate/ has found.
 *
 * Where a pointer visibly leads to the variable, that is decided here, and correct code pays
 * nothing. For the variables whose address escapes, the function keeps a mask of those that are out
 * of scope, which the machine reads when it traces a pointer to one. */
#include "compiler/instrument/checker.h"

enum { MASK_BITS = 64 };

void check_scope(Checker *checker, Value instruction, const Side *side) {
  Local *local = local_of(checker, side->address);
  if (!local || !is_outside_scope(&local->scope, instruction)) return;
  HOOK_CALL("cuemu_scope_fault", i32(local_variable(checker, local)), i32(side->size),
            i32(fault_site(checker, instruction, side)));
}

static uint64_t ended_at(GPtrArray *scoped, Value instruction) {
  uint64_t mask = 0;
  EACH_ITEM(const Local *, local, scoped) {
    if (is_outside_scope(&local->scope, instruction)) mask |= (uint64_t)1 << local_at;
  }
  return mask;
}

/* Whether the machine may have to trace a pointer to a local variable during the instruction. */
static bool may_trace(Checker *checker, Value instruction) {
  if (!site_of(instruction) || LLVMIsATerminatorInst(instruction)) return false;
  Value pointer = accessed_pointer(instruction);
  return !pointer || !(local_of(checker, pointer) || variable_number(pointer_root(pointer)));
}

static void keep_mask(Checker *checker, GPtrArray *scoped, Value ended) {
  BasicBlock known_in = NULL;
  uint64_t known = 0;
  EACH_ITEM(Value, instruction, checker->code) {
    if (!may_trace(checker, instruction)) continue;
    uint64_t mask = ended_at(scoped, instruction);
    if (LLVMGetInstructionParent(instruction) == known_in && mask == known) continue;
    build_before(instruction);
    LLVMBuildStore(builder, i64(mask), ended);
    known_in = LLVMGetInstructionParent(instruction);
    known = mask;
  }
}

void track_scopes(Checker *checker) {
  g_autoptr(GPtrArray) scoped = g_ptr_array_new();
  Value ended = NULL;
  EACH_IN_BLOCK(call, LLVMGetEntryBasicBlock(checker->function)) {
    if (!calls(call, "hook_add_local") || scoped->len == MASK_BITS) continue;
    Local *local = local_of(checker, operand(call, 1));
    if (!local->scope.declaration) continue;
    if (!ended) ended = build_alloca(checker->function, I64, 8, "");
    build_after(call);
    LLVMBuildStore(builder, i64(0), ended);
    HOOK_CALL("hook_set_scope", operand(call, 0), ended, i64((uint64_t)1 << scoped->len));
    g_ptr_array_add(scoped, local);
  }
  if (ended) keep_mask(checker, scoped, ended);
}

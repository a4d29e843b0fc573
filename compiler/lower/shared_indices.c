/* A GPU computes shared addresses in 32 bits, so `middle[threadIdx.x - 1]` reaches the element
 * before `middle` although the index is unsigned. Code relies on that, so here it is signed.
 * Under -G a GPU uses 64 bits, so there the checks are told of the index. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/lower.h"

static bool points_to_shared(const Program *program, Value pointer) {
  g_autoptr(GPtrArray) roots = pointer_roots(pointer);
  EACH_ITEM(Value, root, roots) {
    uint32_t number = variable_number(root);
    if (!number) return false;
    VariableKind kind = program_variable(program, number)->abi.kind;
    if (kind != VARIABLE_SHARED && kind != VARIABLE_DYNAMIC_SHARED) return false;
  }
  return true;
}

/* An array's own subscript is left alone: a negative one is a fault either way. */
static bool is_unsigned_pointer_step(Value step) {
  return LLVMIsAGetElementPtrInst(step) && operand_count(step) == 2 &&
         LLVMIsAZExtInst(operand(step, 1)) && LLVMTypeOf(operand(operand(step, 1), 0)) == I32;
}

static void note_accesses(Value pointer, Value index) {
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    if (LLVMIsAGetElementPtrInst(user)) note_accesses(user, index);
    if (accessed_pointer(user) != pointer && !calls(user, "__cuemu_atomic") &&
        !is_memory_copy(user))
      continue;
    build_before(user);
    CALL(VOID, "__cuemu_note_unsigned_index", pointer, pointer_root(pointer), index);
  }
}

void sign_shared_indices(Program *program) {
  EACH_FUNCTION(function, program->module) {
    EACH_INSTRUCTION(step, function) {
      if (!is_unsigned_pointer_step(step) || !points_to_shared(program, step)) continue;
      Value index = operand(operand(step, 1), 0);
      if (program->options.debug) note_accesses(step, index);
      build_before(step);
      LLVMSetOperand(step, 1, LLVMBuildSExt(builder, index, I64, ""));
    }
  }
}

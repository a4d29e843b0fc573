/* Turns the marks of compiler/annotate/assignments.c into calls of the machine. This comes after
 * all that decides what the code computes, and what is checked. */
#include "abi/assignments.h"
#include "compiler/fibers/engine.h"
#include "compiler/ir/debug_nodes.h"
#include "compiler/ir/values.h"

static Value constant_for(Module module, Value description, GHashTable *constants) {
  Value constant = g_hash_table_lookup(constants, description);
  if (constant) return constant;
  unsigned length;
  const char *bytes = LLVMGetMDString(description, &length);
  constant =
      add_constant(module, LLVMConstStringInContext2(context, bytes, length, false), "cuemu.local");
  LLVMSetAlignment(constant, _Alignof(CuemuNamedLocal));
  g_hash_table_insert(constants, description, constant);
  return constant;
}

void report_assignments(Module module) {
  Value marker = LLVMGetNamedFunction(module, ASSIGNMENT_MARK);
  if (!marker) return;
  g_autoptr(GHashTable) constants = g_hash_table_new(NULL, NULL);
  EACH_USE(use, marker) {
    /* Once a value is deleted, its metadata is empty. */
    Value mark = LLVMGetUser(use), value = part(operand(mark, 0), 0);
    bool is_known = value && !LLVMIsAUndefValue(value);
    build_before(mark);
    CALL(VOID, "cuemu_assigned", constant_for(module, operand(mark, 1), constants),
         is_known ? as_type(value, I64) : i64(0), i32(is_known));
  }
  drop_assignment_marks(module);
}

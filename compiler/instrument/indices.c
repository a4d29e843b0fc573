/* Checks an index of a Python array against the length of its axis, which is known only at run
 * time. compiler/nvvm/ has put an INDEX_NOTE before the access, for each axis. */
#include "compiler/instrument/checker.h"

void check_indices(Checker *checker, Value instruction, const Side *side) {
  Local *local = checker->index_notes->len ? local_of(checker, side->address) : NULL;
  EACH_ITEM(Value, note, checker->index_notes) {
    /* Passing on a local variable's address would keep it out of registers. */
    HOOK_CALL("hook_index", operand(note, 0), operand(note, 1), operand(note, 2),
              local ? LLVMConstNull(PTR) : side->origin,
              pointer_offset(side->address, side->origin),
              i32(local ? local_variable(checker, local) : 0),
              i32(fault_site(checker, instruction, side)));
  }
  g_ptr_array_set_size(checker->index_notes, 0);
}

void remove_index_notes(Module module) {
  Value function = LLVMGetNamedFunction(module, INDEX_NOTE);
  if (function) EACH_USE(use, function) replace_instruction(LLVMGetUser(use), NULL);
}

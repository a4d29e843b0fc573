/* Until inlining is done, an uninitialised scalar starts as a load from a dummy global. A constant
 * would be folded by the inliner, and would lose its metadata. */
#include "compiler/lower/unset.h"

#define SOURCE "cuemu.unset"

void start_unset(Value variable, const char *name) {
  Type type = LLVMGetAllocatedType(variable);
  if (is_aggregate(type)) {
    if (name) set_metadata(variable, UNSET_METADATA, 1);
    return;
  }
  Value start = LLVMConstNull(type);
  build_at_entry(function_of(variable));
  if (name) {
    Module module = LLVMGetGlobalParent(function_of(variable));
    Value source = LLVMGetNamedGlobal(module, SOURCE);
    g_autofree char *label = g_strconcat(name, ".unset", NULL);
    start =
        LLVMBuildLoad2(builder, type, source ? source : LLVMAddGlobal(module, I8, SOURCE), label);
  }
  LLVMBuildStore(builder, start, variable);
}

void drop_unused_starts(Module module) {
  Value source = LLVMGetNamedGlobal(module, SOURCE);
  if (!source) return;
  EACH_USE(use, source) {
    if (!LLVMGetFirstUse(LLVMGetUser(use))) LLVMInstructionEraseFromParent(LLVMGetUser(use));
  }
}

void finish_starts(Module module) {
  Value source = LLVMGetNamedGlobal(module, SOURCE);
  if (!source) return;
  drop_unused_starts(module);
  EACH_USE(use, source) {
    Value load = LLVMGetUser(use);
    build_before(load);
    Value zero = LLVMBuildFreeze(builder, LLVMConstNull(LLVMTypeOf(load)), name_of(load));
    set_metadata(zero, UNSET_METADATA, 1);
    replace_instruction(load, zero);
  }
  LLVMDeleteGlobal(source);
}

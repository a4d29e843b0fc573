#include "compiler/model/promises.h"
#include "compiler/ir/pointers.h"

/* The inliner would fold a getelementptr that adds nothing, so a call stands in for it until then.
 */
#define MARKER "cuemu.restrict"
#define LDG_SYMBOL "_ZL5__ldgI" /* how each instance of our __ldg starts */
#define RESTRICT_TAG                                                                               \
  "cuemu-restrict" /* an 'r' for each such parameter, and a '-' for any other                      \
                    */

/* Whether a pointer computed from this one may be used after its function has returned. */
static bool may_outlive_call(Value pointer, GHashTable *seen) {
  if (!g_hash_table_add(seen, pointer)) return false;
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    if (metadata_of(user, UNCHECKED_METADATA) || LLVMIsALoadInst(user)) continue;
    if (LLVMIsAReturnInst(user) || LLVMIsAInsertValueInst(user)) return true;
    if (LLVMIsAStoreInst(user) && operand(user, 0) == pointer) return true;
    if (is_pointer(user) && may_outlive_call(user, seen)) return true;
  }
  return false;
}

static void mark_parameter(Value function, Value parameter) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  if (!LLVMGetFirstUse(parameter) || may_outlive_call(parameter, seen)) return;
  build_at_entry(function);
  Value marker = CALL(PTR, MARKER, parameter);
  LLVMReplaceAllUsesWith(parameter, marker);
  LLVMSetOperand(marker, 0, parameter);
  set_metadata(marker, RESTRICT_METADATA, g_quark_from_string(name_of(parameter)));
}

static void mark_non_coherent_reads(Value function) {
  EACH_INSTRUCTION(instruction, function) {
    Value source = LLVMIsALoadInst(instruction)  ? operand(instruction, 0)
                   : is_memory_copy(instruction) ? operand(instruction, 1)
                                                 : NULL;
    if (source && LLVMIsAArgument(source)) set_metadata(instruction, NON_COHERENT_METADATA, 1);
  }
}

void mark_promises(Module module) {
  g_autoptr(GPtrArray) functions = defined_functions(module);
  EACH_ITEM(Value, function, functions) {
    if (g_str_has_prefix(name_of(function), LDG_SYMBOL)) mark_non_coherent_reads(function);
    const char *restricted = function_tag(function, RESTRICT_TAG);
    for (unsigned i = 0; restricted && restricted[i]; i++)
      if (restricted[i] == 'r') mark_parameter(function, LLVMGetParam(function, i));
  }
}

void remember_promises(Value function) {
  g_autofree char *restricted = g_strnfill(LLVMCountParams(function), '-');
  for (unsigned i = 0; restricted[i]; i++)
    if (attribute_of(function, i + 1, "noalias") && !attribute_of(function, i + 1, "sret"))
      restricted[i] = 'r';
  if (strchr(restricted, 'r')) set_function_tag(function, RESTRICT_TAG, restricted);
}

static Value unmarked_base(Value pointer) {
  Value base = pointer_base(pointer);
  return calls(base, MARKER) ? unmarked_base(operand(base, 0)) : base;
}

void finish_promises(Module module) {
  Value declaration = LLVMGetNamedFunction(module, MARKER);
  if (!declaration) return;
  EACH_USE(use, declaration) {
    Value marker = LLVMGetUser(use), pointer = operand(marker, 0);
    /* No other thread can write a local variable, and a marker would keep it in memory. */
    if (!LLVMIsAAllocaInst(unmarked_base(pointer))) {
      build_before(marker);
      Value own = build_offset(marker, i64(0));
      LLVMSetOperand(own, 0, pointer);
      set_metadata(own, RESTRICT_METADATA, metadata_of(marker, RESTRICT_METADATA));
      pointer = own;
    }
    replace_instruction(marker, pointer);
  }
  LLVMDeleteFunction(declaration);
  module_run_passes(module, "function(mem2reg)");
}

const char *restrict_name(Value pointer) {
  return g_quark_to_string(metadata_of(pointer, RESTRICT_METADATA));
}

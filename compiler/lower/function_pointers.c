/* A pointer to a function may be made under one engine and called under another, so it points to a
 * descriptor that has an entry for each. */
#include "compiler/lower/lower.h"

static bool is_called_by(Value user, Value function) {
  return LLVMIsACallInst(user) && LLVMGetCalledValue(user) == function;
}

static bool is_pointed_to(Value function) {
  EACH_USE(use, function) {
    Value user = LLVMGetUser(use);
    if (!is_called_by(user, function) || use != LLVMGetOperandUse(user, operand_count(user) - 1))
      return true;
  }
  return false;
}

static void describe(Module module, Value function, unsigned number) {
  g_autofree char *tag = g_strdup_printf("%u", number),
                  *name = g_strconcat(CUEMU_FUNCTION_SYMBOL, tag, NULL);
  Value entries[ENGINE_COUNT];
  for (Engine engine = 0; engine < ENGINE_COUNT; engine++) {
    g_autofree char *entry = pointed_to_name(engine, tag);
    entries[engine] = LLVMIsDeclaration(function)
                          ? function
                          : LLVMAddFunction(module, entry, LLVMGlobalGetValueType(function));
  }
  g_autoptr(GPtrArray) direct = g_ptr_array_new();
  EACH_USE(use, function) {
    if (is_called_by(LLVMGetUser(use), function)) g_ptr_array_add(direct, LLVMGetUser(use));
  }
  Value descriptor = add_constant(module, LLVMConstNull(LLVMArrayType2(PTR, ENGINE_COUNT)), name);
  LLVMReplaceAllUsesWith(function, descriptor);
  LLVMSetInitializer(descriptor, LLVMConstArray2(PTR, entries, ENGINE_COUNT));
  EACH_ITEM(Value, call, direct) LLVMSetOperand(call, operand_count(call) - 1, function);
  if (!LLVMIsDeclaration(function)) set_function_tag(function, POINTED_TO_TAG, tag);
}

void describe_function_pointers(Program *program) {
  static const char *const keepers[] = {"llvm.used", "llvm.compiler.used"};
  for (size_t i = 0; i < G_N_ELEMENTS(keepers); i++) {
    Value list = LLVMGetNamedGlobal(program->module, keepers[i]);
    if (!list) continue;
    /* The host refers to these, so they need storage of their own. */
    for (unsigned at = 0; at < operand_count(LLVMGetInitializer(list)); at++) {
      Value kept = LLVMIsAGlobalVariable(operand(LLVMGetInitializer(list), at));
      if (kept) LLVMSetExternallyInitialized(kept, true);
    }
    LLVMDeleteGlobal(list);
  }
  g_autoptr(GPtrArray) pointed_to = g_ptr_array_new();
  EACH_FUNCTION(function, program->module) {
    if (!function_tag(function, KERNEL_TAG) && is_pointed_to(function))
      g_ptr_array_add(pointed_to, function);
  }
  EACH_ITEM(Value, function, pointed_to) {
    if (LLVMIsDeclaration(function) && !g_str_has_prefix(name_of(function), "__cuemu_") &&
        g_str_has_prefix(name_of(function), "_Z"))
      fail("the device function '%s' is not defined in this file; if another file defines it, "
           "build with -rdc=true",
           demangle(name_of(function)));
    describe(program->module, function, function_at);
  }
}

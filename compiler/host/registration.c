/* clang's host code registers its kernels and variables at start-up. This points it at our device
 * code, and makes its __managed__ variables the device's own. */
#include "compiler/host/host.h"

/* After the machine's constructors, and before the program's, which may launch kernels. */
enum { REGISTRATION_PRIORITY = 200 };

static void register_early(Module module) {
  Value list = LLVMGetNamedGlobal(module, "llvm.global_ctors"),
        ours = LLVMGetNamedFunction(module, "__cuda_module_ctor");
  if (!list || !ours) return;
  Value old = LLVMGetInitializer(list);
  g_autofree Value *entries = g_new0(Value, operand_count(old));
  for (unsigned i = 0; i < operand_count(old); i++) {
    entries[i] = operand(old, i);
    if (operand(entries[i], 1) == ours)
      entries[i] = LLVMConstNamedStruct(
          LLVMTypeOf(entries[i]), VALUES(i32(REGISTRATION_PRIORITY), ours, operand(entries[i], 2)));
  }
  LLVMSetInitializer(list, LLVMConstArray2(LLVMTypeOf(entries[0]), entries, operand_count(old)));
}

static bool is_based_on(Value constant, Value global) {
  if (constant == global) return true;
  for (unsigned i = 0; LLVMIsAConstantExpr(constant) && i < operand_count(constant); i++)
    if (is_based_on(operand(constant, i), global)) return true;
  return false;
}

static Value rebased(Value constant, Value global, Value address) {
  if (constant == global) return address;
  if (!is_based_on(constant, global)) return constant;
  g_autofree Value *parts = g_new0(Value, operand_count(constant));
  for (unsigned i = 0; i < operand_count(constant); i++)
    parts[i] = rebased(operand(constant, i), global, address);
  return build_expression(constant, parts);
}

/* Makes host code reach a __managed__ variable through a pointer, which the runtime sets when the
 * variable is registered. */
static void redirect_managed(Module module, Value global) {
  g_autofree char *name = g_strconcat(name_of(global), ".managed", NULL);
  Value slot = LLVMAddGlobal(module, PTR, name);
  LLVMSetInitializer(slot, LLVMConstNull(PTR));
  LLVMSetLinkage(slot, LLVMGetLinkage(global) == LLVMInternalLinkage ? LLVMInternalLinkage
                                                                     : LLVMWeakAnyLinkage);
  LLVMSetSection(global, "");
  EACH_FUNCTION(function, module) {
    bool registers = strcmp(name_of(function), "__cuda_register_globals") == 0;
    Value address = NULL;
    EACH_INSTRUCTION(instruction, function) {
      for (unsigned i = 0; i < operand_count(instruction); i++) {
        if (!is_based_on(operand(instruction, i), global)) continue;
        if (!address) build_at_entry(function);
        if (!address) address = registers ? slot : LLVMBuildLoad2(builder, PTR, slot, "");
        LLVMSetOperand(instruction, i, rebased(operand(instruction, i), global, address));
      }
    }
  }
}

/* Under -rdc clang leaves the registration to a function that nvcc's device link would write. */
static void register_directly(Module module) {
  Value constructor = LLVMGetNamedFunction(module, "__cuda_module_ctor");
  if (!constructor) return;
  EACH_INSTRUCTION(call, constructor) {
    if (!calls_prefix(call, "__cudaRegisterLinkedBinary")) continue;
    Value register_globals = operand(call, 0);
    build_before(call);
    Value handle = CALL(PTR, "__cudaRegisterFatBinary", operand(call, 1));
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(register_globals), register_globals, &handle, 1,
                   "");
    replace_instruction(call, NULL);
  }
  for (Value alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias))
    if (g_str_has_prefix(name_of(alias), "__fatbinwrap")) LLVMSetLinkage(alias, LLVMPrivateLinkage);
}

void connect_to_device_code(Module module, const char *unit_symbol) {
  Value wrapper = LLVMGetNamedGlobal(module, "__cuda_fatbin_wrapper");
  if (wrapper) {
    Value old = LLVMGetInitializer(wrapper), unit = LLVMAddGlobal(module, I8, unit_symbol);
    LLVMSetInitializer(
        wrapper, LLVMConstNamedStruct(LLVMTypeOf(old), VALUES(operand(old, 0), operand(old, 1),
                                                              unit, operand(old, 3))));
    LLVMSetSection(wrapper, "");
  }
  register_directly(module);
  register_early(module);
  EACH_GLOBAL(global, module) {
    if (g_strcmp0(LLVMGetSection(global), MANAGED_SECTION) == 0) redirect_managed(module, global);
  }
}

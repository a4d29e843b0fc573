#include "compiler/ir/functions.h"
#include "compiler/ir/backend.h"

bool is_device_call(Value instruction) {
  if (!LLVMIsACallInst(instruction)) return false;
  Value callee = callee_of(instruction);
  if (!callee) return !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
  return !LLVMIsDeclaration(callee) && !is_hook(callee);
}

bool is_pure(Value function) {
  /* Two bits for each kind of memory, of which the upper one stands for writes. */
  static const uint64_t writes = 0xaaaaaaaa;
  LLVMAttributeRef effects = attribute_of(function, LLVMAttributeFunctionIndex, "memory");
  return effects && !(LLVMGetEnumAttributeValue(effects) & writes);
}

/* Before LLVM 20, kernels are listed in metadata. */
static void add_listed_kernels(Module module, GPtrArray *kernels) {
  unsigned count = LLVMGetNamedMetadataNumOperands(module, "nvvm.annotations"), length;
  g_autofree Value *nodes = g_new(Value, count + 1);
  LLVMGetNamedMetadataOperands(module, "nvvm.annotations", nodes);
  for (unsigned i = 0; i < count; i++) {
    Value function = operand(nodes[i], 0);
    const char *key =
        operand_count(nodes[i]) > 1 ? LLVMGetMDString(operand(nodes[i], 1), &length) : NULL;
    if (function && LLVMIsAFunction(function) && g_strcmp0(key, "kernel") == 0)
      g_ptr_array_add(kernels, function);
  }
}

GPtrArray *kernel_functions(Module module) {
  GPtrArray *kernels = g_ptr_array_new();
  EACH_FUNCTION(function, module) {
    if (LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv)
      g_ptr_array_add(kernels, function);
  }
  add_listed_kernels(module, kernels);
  return kernels;
}

void add_reachable(GHashTable *reached, Value function) {
  if (!g_hash_table_add(reached, function)) return;
  EACH_INSTRUCTION(instruction, function) {
    if (callee_of(instruction)) add_reachable(reached, callee_of(instruction));
  }
}

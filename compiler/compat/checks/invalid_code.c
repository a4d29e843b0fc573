#include "compiler/compat/checks/invalid_code.h"
#include "compiler/ir/backend.h"
#include "compiler/ir/functions.h"
#include "compiler/ir/sites.h"

static void refuse_ellipsis(Value kernel) {
  if (!LLVMIsFunctionVarArg(LLVMGlobalGetValueType(kernel))) return;
  EACH_INSTRUCTION(instruction, kernel) {
    if (LLVMGetDebugLocLine(instruction))
      fail_at(instruction,
              "the kernel '%s' cannot take '...'; use a parameter pack, or pass an array",
              demangle(name_of(kernel)));
  }
}

static void refuse_thread_locals(Value function) {
  EACH_INSTRUCTION(instruction, function) {
    if (calls_prefix(instruction, "llvm.threadlocal."))
      fail_at(instruction, "device code cannot use a thread_local variable; use a local variable");
  }
}

void refuse_invalid_code(Module device) {
  g_autoptr(GPtrArray) kernels = kernel_functions(device);
  EACH_ITEM(Value, kernel, kernels) refuse_ellipsis(kernel);
  EACH_FUNCTION(function, device) refuse_thread_locals(function);
  module_verify(device, "clang");
}

/* Whether a kernel may reach an allocation that none of its arguments points to. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/orders/orders.h"

static bool is_struct_argument(const Program *program, Value root) {
  Value function = LLVMIsAArgument(root) ? LLVMGetParamParent(root) : NULL;
  const Kernel *kernel = function ? program_kernel(program, function) : NULL;
  for (guint i = 0; kernel && i < kernel->by_address->len; i++)
    if (LLVMGetParam(function, i) == root) return g_array_index(kernel->by_address, bool, i);
  return false;
}

/* Loads of aggregates have been split by now. */
static bool yields_unknown_pointer(const Program *program, Value instruction) {
  if (!is_pointer(instruction)) return false;
  if (LLVMIsAIntToPtrInst(instruction)) return true;
  return LLVMIsALoadInst(instruction) &&
         !is_struct_argument(program, pointer_root(operand(instruction, 0)));
}

void find_loaded_pointers(Program *program) {
  EACH_ITEM(Kernel *, kernel, program->kernels) {
    g_autoptr(GPtrArray) functions = reachable_functions(program, kernel);
    EACH_ITEM(Value, function, functions) {
      EACH_INSTRUCTION(instruction, function) {
        kernel->abi.loads_pointers |= yields_unknown_pointer(program, instruction);
      }
    }
  }
}

/* Finds a parameter that the kernel uses for nothing but adding to counters; see
 * emu/execute/vectors/sums.h.
 */
#include "compiler/fast/plan.h"
#include "compiler/ir/pointers.h"

enum { NOT_A_PARAMETER = 64 };

/* Its offset in words. */
static unsigned parameter_of(const Plan *plan, Value root) {
  int64_t offset;
  bool is_parameter =
      LLVMIsALoadInst(root) &&
      pointer_constant_offset(operand(root, 0), plan_argument(plan, ARGUMENT_PARAMETERS), &offset);
  return is_parameter && offset % 8 == 0 ? smaller(offset / 8, NOT_A_PARAMETER) : NOT_A_PARAMETER;
}

bool adds_to_sums(const Plan *plan, Value atomic) {
  return is_blind_addition(atomic) &&
         CUEMU_ATOMIC_BYTES(constant_operand(atomic, 3)) == plan->abi.sums.bytes &&
         parameter_of(plan, pointer_root(operand(atomic, 0))) == plan->abi.sums.parameter;
}

static bool is_variable(Value root) {
  return LLVMIsALoadInst(root) && LLVMIsAGlobalVariable(operand(root, 0));
}

/* False if the pointer might lead anywhere. */
static bool note_pointer(Plan *plan, Value pointer) {
  g_autoptr(GPtrArray) roots = pointer_roots(pointer);
  EACH_ITEM(Value, root, roots) {
    if (LLVMIsAArgument(root) || LLVMIsAGlobalVariable(root) || LLVMIsNull(root) ||
        is_variable(root))
      continue;
    if (parameter_of(plan, root) == NOT_A_PARAMETER) return false;
    plan->abi.sums.others |= (uint64_t)1 << parameter_of(plan, root);
  }
  return true;
}

/* False if another thread might rely on having seen the additions before the instruction. */
static bool note_accesses(Plan *plan, Value instruction) {
  if (accessed_pointer(instruction)) return note_pointer(plan, accessed_pointer(instruction));
  if (!LLVMIsACallInst(instruction)) return true;
  if (calls(instruction, "__cuemu_fence")) return false;
  if (is_atomic(instruction) && operand(instruction, 4) != i32(CUEMU_RELAXED)) return false;
  if (is_atomic(instruction) && adds_to_sums(plan, instruction)) return true;
  for (unsigned i = 0; i < input_count(instruction); i++)
    if (is_pointer(operand(instruction, i)) && !note_pointer(plan, operand(instruction, i)))
      return false;
  return true;
}

void find_sums(Plan *plan) {
  CuemuFastSums *sums = &plan->abi.sums;
  EACH_INSTRUCTION(instruction, plan->thread) {
    if (!is_atomic(instruction) || !is_blind_addition(instruction)) continue;
    unsigned parameter = parameter_of(plan, pointer_root(operand(instruction, 0)));
    if (parameter != NOT_A_PARAMETER && !sums->bytes)
      *sums = (CuemuFastSums){0, parameter, CUEMU_ATOMIC_BYTES(constant_operand(instruction, 3))};
  }
  EACH_INSTRUCTION(instruction, plan->thread) {
    if (sums->bytes && !note_accesses(plan, instruction)) *sums = (CuemuFastSums){0};
  }
}

/* Finds a parameter that the kernel uses for nothing but adding to counters; see
 * emu/execute/vectors/sums.h.
 */
#include "compiler/ir/pointers.h"
#include "compiler/vectors/analysis.h"

enum { NOT_A_PARAMETER = 64 };

/* The offset, in 8-byte words, of the kernel parameter that `root` is loaded from; else
 * NOT_A_PARAMETER. */
static unsigned parameter_of(const Analysis *analysis, Value root) {
  int64_t offset;
  bool is_parameter =
      LLVMIsALoadInst(root) &&
      pointer_constant_offset(operand(root, 0), thread_argument(analysis, ARGUMENT_PARAMETERS),
                              &offset);
  return is_parameter && offset % 8 == 0 ? smaller(offset / 8, NOT_A_PARAMETER) : NOT_A_PARAMETER;
}

bool adds_to_sums(const Analysis *analysis, Value atomic) {
  return is_unused_addition(atomic) &&
         CUEMU_ATOMIC_BYTES(constant_operand(atomic, 3)) == analysis->abi.sums.bytes &&
         parameter_of(analysis, pointer_root(operand(atomic, 0))) == analysis->abi.sums.parameter;
}

static bool is_variable(Value root) {
  return LLVMIsALoadInst(root) && LLVMIsAGlobalVariable(operand(root, 0));
}

/* Records which parameters the pointer may come from. Returns false if it could point anywhere. */
static bool note_pointer(Analysis *analysis, Value pointer) {
  g_autoptr(GPtrArray) roots = pointer_roots(pointer);
  EACH_ITEM(Value, root, roots) {
    if (LLVMIsAArgument(root) || LLVMIsAGlobalVariable(root) || LLVMIsNull(root) ||
        is_variable(root))
      continue;
    if (parameter_of(analysis, root) == NOT_A_PARAMETER) return false;
    analysis->abi.sums.others |= (uint64_t)1 << parameter_of(analysis, root);
  }
  return true;
}

/* False if another thread might rely on having seen the additions before the instruction. */
static bool note_accesses(Analysis *analysis, Value instruction) {
  if (accessed_pointer(instruction)) return note_pointer(analysis, accessed_pointer(instruction));
  if (!LLVMIsACallInst(instruction)) return true;
  if (calls(instruction, "__cuemu_fence")) return false;
  if (is_atomic(instruction) && operand(instruction, 4) != i32(CUEMU_RELAXED)) return false;
  if (is_atomic(instruction) && adds_to_sums(analysis, instruction)) return true;
  for (unsigned i = 0; i < input_count(instruction); i++)
    if (is_pointer(operand(instruction, i)) && !note_pointer(analysis, operand(instruction, i)))
      return false;
  return true;
}

void find_sums(Analysis *analysis) {
  CuemuFastSums *sums = &analysis->abi.sums;
  EACH_INSTRUCTION(instruction, analysis->thread) {
    if (!is_atomic(instruction) || !is_unused_addition(instruction)) continue;
    unsigned parameter = parameter_of(analysis, pointer_root(operand(instruction, 0)));
    if (parameter != NOT_A_PARAMETER && !sums->bytes)
      *sums = (CuemuFastSums){0, parameter, CUEMU_ATOMIC_BYTES(constant_operand(instruction, 3))};
  }
  EACH_INSTRUCTION(instruction, analysis->thread) {
    if (sums->bytes && !note_accesses(analysis, instruction)) *sums = (CuemuFastSums){0};
  }
}

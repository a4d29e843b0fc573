#include "compiler/ir/guarded.h"
#include "compiler/ir/values.h"

Value guarded(Value operation) {
  if (LLVMIsAInstruction(operation)) set_metadata(operation, GUARDED_METADATA, 1);
  return operation;
}

/* A GPU gives all ones for a division by zero, and wraps the least number divided by -1. This
 * processor would end the program for both. */
Value build_division(LLVMOpcode opcode, Value dividend, Value divisor) {
  bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
  Value by_zero = compare_with(LLVMIntEQ, divisor, 0),
        by_minus_one = is_signed ? compare_with(LLVMIntEQ, divisor, -1) : LLVMConstNull(I1);
  Value safe = pick(binary(LLVMOr, by_zero, by_minus_one), like(divisor, 1), divisor);
  Value result = guarded(binary(opcode, dividend, safe));
  if (opcode == LLVMSDiv) result = pick(by_minus_one, LLVMBuildNeg(builder, dividend, ""), result);
  return pick(by_zero, like(divisor, -1), result);
}

/* Arithmetic as a GPU does it, where C++ leaves it open. It is settled here, once, so that every
 * engine and every level of optimisation gives the same bits. */
#include "compiler/lower/lower.h"

static bool may_contract(Value value, LLVMOpcode opcode) {
  return LLVMIsAInstruction(value) && opcode_of(value) == opcode &&
         LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract;
}

static Value negated(Value value) { return LLVMBuildFNeg(builder, value, ""); }

/* a*b + c, a*b - c and c - a*b round once. */
static void contract(Value sum) {
  bool subtracts = opcode_of(sum) == LLVMFSub;
  for (unsigned side = 0; side < 2; side++) {
    Value product = operand(sum, side), other = operand(sum, !side);
    bool negative = subtracts && side == 1;
    if (LLVMIsAInstruction(product) && opcode_of(product) == LLVMFNeg) {
      product = operand(product, 0);
      negative = !negative;
    }
    if (!may_contract(product, LLVMFMul)) continue;
    Value factor = negative ? negated(operand(product, 0)) : operand(product, 0);
    Value term = subtracts && side == 0 ? negated(other) : other;
    replace_instruction(sum, build_intrinsic("llvm.fma", VALUES(factor, operand(product, 1), term),
                                             (Type[]){LLVMTypeOf(sum)}, 1));
    return;
  }
}

static Value is_equal(Value value, Value constant) {
  return LLVMBuildICmp(builder, LLVMIntEQ, value, constant, "");
}

/* A GPU gives all ones for a division by zero, where this processor would end the program. */
static void guard_division(Value division) {
  LLVMOpcode opcode = opcode_of(division);
  Value dividend = operand(division, 0), divisor = operand(division, 1);
  Type type = LLVMTypeOf(division);
  Value zero = LLVMConstNull(type), ones = LLVMConstAllOnes(type);
  if (LLVMIsAConstantInt(divisor) && divisor != zero && divisor != ones) return;
  bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
  Value by_zero = is_equal(divisor, zero),
        by_minus_one = is_signed ? is_equal(divisor, ones) : LLVMConstNull(I1);
  Value safe = LLVMBuildSelect(builder, LLVMBuildOr(builder, by_zero, by_minus_one, ""),
                               LLVMConstInt(type, 1, false), divisor, "");
  Value result = LLVMBuildBinOp(builder, opcode, dividend, safe, "");
  if (opcode == LLVMSDiv)
    result =
        LLVMBuildSelect(builder, by_minus_one, LLVMBuildNeg(builder, dividend, ""), result, "");
  replace_instruction(division, LLVMBuildSelect(builder, by_zero, ones, result, ""));
}

/* A GPU shifts everything out, where this processor would take the distance modulo the width. */
static void guard_shift(Value shift) {
  Type type = LLVMTypeOf(shift);
  Value distance = operand(shift, 1),
        last = LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false);
  Value within = LLVMBuildICmp(builder, LLVMIntULE, distance, last, "");
  if (within == LLVMConstAllOnes(I1)) return;
  Value result = LLVMBuildBinOp(builder, opcode_of(shift), operand(shift, 0),
                                LLVMBuildSelect(builder, within, distance, last, ""), "");
  replace_instruction(shift,
                      opcode_of(shift) == LLVMAShr
                          ? result
                          : LLVMBuildSelect(builder, within, result, LLVMConstNull(type), ""));
}

static void saturate(Value conversion) {
  const char *name = opcode_of(conversion) == LLVMFPToSI ? "llvm.fptosi.sat" : "llvm.fptoui.sat";
  Value source = operand(conversion, 0);
  Type type = LLVMTypeOf(conversion), wide = LLVMGetIntTypeWidth(type) < 32 ? I32 : type;
  Value result = build_intrinsic(name, VALUES(source), (Type[]){wide, LLVMTypeOf(source)}, 2);
  replace_instruction(conversion, LLVMBuildTruncOrBitCast(builder, result, type, ""));
}

static void lower_instruction(Value instruction) {
  LLVMOpcode opcode = opcode_of(instruction);
  if (opcode == LLVMPHI) return;
  build_before(instruction);
  if (may_contract(instruction, LLVMFAdd) || may_contract(instruction, LLVMFSub))
    contract(instruction);
  else if (!is_kind(instruction, LLVMIntegerTypeKind))
    return;
  else if (opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem)
    guard_division(instruction);
  else if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
    guard_shift(instruction);
  else if (opcode == LLVMFPToSI || opcode == LLVMFPToUI)
    saturate(instruction);
}

void lower_arithmetic(Program *program) {
  EACH_FUNCTION(function, program->module) {
    EACH_INSTRUCTION(instruction, function) lower_instruction(instruction);
    EACH_INSTRUCTION(instruction, function) {
      if (LLVMCanValueUseFastMathFlags(instruction))
        LLVMSetFastMathFlags(instruction, LLVMFastMathNone);
    }
  }
}

/* Integer operations that have a result on a GPU but are undefined in LLVM, such as division by
 * zero.
 *
 * LLVM folds such an operation to poison as soon as its operands are constants, and then deletes
 * whatever depends on it. So each gets a guard before any pass that folds, the inliner included. */
#include "compiler/ir/guarded.h"
#include "compiler/ir/values.h"
#include "compiler/lower/arithmetic/arithmetic.h"
#include <math.h>

static void guard_division(Value division) {
  Value divisor = operand(division, 1);
  if (LLVMIsAConstantInt(divisor) && !LLVMIsNull(divisor) && divisor != like(divisor, -1)) return;
  replace_instruction(division, build_division(opcode_of(division), operand(division, 0), divisor));
}

/* A GPU reads 32 bits of the distance and shifts everything out, where this processor would take
 * the distance modulo the width. */
static void guard_shift(Value shift) {
  LLVMOpcode opcode = opcode_of(shift);
  Value distance = operand(shift, 1), last = like(shift, width_of(shift) - 1);
  if (LLVMIsAConstantInt(distance) && !LLVMIsNull(compare(LLVMIntULE, distance, last))) return;
  if (width_of(shift) > 32) distance = with(LLVMAnd, distance, UINT32_MAX);
  Value within = compare(LLVMIntULE, distance, last);
  Value result = guarded(binary(opcode, operand(shift, 0), pick(within, distance, last)));
  replace_instruction(shift, opcode == LLVMAShr ? result : pick(within, result, like(shift, 0)));
}

/* A GPU converts to at least 32 bits, saturating, and truncates that for narrower types. NaN gives
 * a value with only the top bit set, or 0 if neither type is wider than 32 bits. */
static void guard_conversion(Value conversion, bool is_signed) {
  Value source = operand(conversion, 0);
  unsigned width = MAX(width_of(conversion), 32);
  Value zero = LLVMConstNull(int_type(width)), top_bit = with(LLVMShl, like(zero, 1), width - 1);
  Value least = is_signed ? top_bit : zero;
  Value of_nan = width == 32 && width_of(source) <= 32 ? zero : top_bit;
  double limit = ldexp(1, (int)width - is_signed);
  Value result = guarded(
      LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, source, int_type(width), ""));
  result =
      pick(compare_reals(LLVMRealOGE, source, real_like(source, limit)), complement(least), result);
  result = pick(compare_reals(LLVMRealOGT, source, real_like(source, is_signed ? -limit : 0)),
                result, least);
  if (of_nan != least) result = pick(is_nan(source), of_nan, result);
  replace_instruction(conversion, resize(result, width_of(conversion), false));
}

/* With a true second argument, these are poison for zero or for the least number. */
static void define_intrinsic(Value call) {
  if (calls_prefix(call, "llvm.ctlz.") || calls_prefix(call, "llvm.cttz.") ||
      calls_prefix(call, "llvm.abs."))
    LLVMSetOperand(call, 1, LLVMConstNull(I1));
}

static void define_result(Value instruction) {
  LLVMOpcode opcode = opcode_of(instruction);
  if (opcode == LLVMPHI || !is_kind(instruction, LLVMIntegerTypeKind) ||
      metadata_of(instruction, GUARDED_METADATA))
    return;
  build_before(instruction);
  if (opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem)
    guard_division(instruction);
  else if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
    guard_shift(instruction);
  else if (opcode == LLVMFPToSI || opcode == LLVMFPToUI)
    guard_conversion(instruction, opcode == LLVMFPToSI);
  else
    define_intrinsic(instruction);
}

void define_integer_results(Module module) {
  EACH_FUNCTION(function, module) {
    EACH_INSTRUCTION(instruction, function) define_result(instruction);
  }
}

/* ---- What clang's front end leaves ---- */

/* With -fno-strict-float-cast-overflow a cast is one of these calls, which clang does not fold.
 * They differ from a GPU for NaN and for narrow results. */
static void guard_cast(Value call) {
  bool is_signed = calls_prefix(call, "llvm.fptosi.sat.");
  if (!is_signed && !calls_prefix(call, "llvm.fptoui.sat.")) return;
  build_before(call);
  guard_conversion(call, is_signed);
}

/* A GPU takes any byte but 0 for true, where clang would look at the lowest bit. */
static void widen_bool_test(Value cut) {
  if (opcode_of(cut) != LLVMTrunc || LLVMTypeOf(cut) != I1 || !LLVMIsALoadInst(operand(cut, 0)))
    return;
  build_before(cut);
  replace_instruction(cut, compare_with(LLVMIntNE, operand(cut, 0), 0));
}

/* What clang has already folded to poison, such as `7 / 0`, has lost its operands. It becomes 0, as
 * it does with nvcc, which keeps the code around it. */
static void replace_poison(Value instruction) {
  for (unsigned at = 0; at < operand_count(instruction); at++) {
    Value value = operand(instruction, at);
    if (LLVMIsUndef(value) && !is_aggregate(LLVMTypeOf(value)) &&
        !is_kind(value, LLVMVectorTypeKind))
      LLVMSetOperand(instruction, at, LLVMConstNull(LLVMTypeOf(value)));
  }
}

void define_clangs_results(Module module) {
  EACH_FUNCTION(function, module) {
    EACH_INSTRUCTION(instruction, function) {
      replace_poison(instruction);
      make_wrapping(instruction);
      if (LLVMTypeOf(instruction) == I1)
        widen_bool_test(instruction);
      else if (is_kind(instruction, LLVMIntegerTypeKind))
        guard_cast(instruction);
    }
  }
  define_integer_results(module);
}

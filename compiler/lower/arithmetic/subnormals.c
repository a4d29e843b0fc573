/* Flushes the subnormal operands and results of each float operation explicitly. The processor's
 * flush-to-zero mode is no use, since it would flush doubles too. */
#include "compiler/lower/arithmetic/arithmetic.h"
#include "compiler/lower/arithmetic/math_library.h"

#define FLUSH "__cuemu_flush"
#define MODE "denormal-fp-math-f32"

/* These only move bits, keep subnormals by definition, or work on half and bfloat16. */
static bool is_exempt(Value call) {
  static const char *const parts[] = {"_as_",          "_ieee_",     "copysign", "__cuemu_narrow",
                                      "__cuemu_widen", "half",       "bfloat16", "__cuemu_peek",
                                      "__cuemu_poke",  "is.fpclass", FLUSH};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    if (strstr(name_of(callee_of(call)), parts[i])) return true;
  return false;
}

static bool computes(Value instruction) {
  switch (opcode_of(instruction)) {
  case LLVMFAdd:
  case LLVMFSub:
  case LLVMFMul:
  case LLVMFDiv:
  case LLVMFRem:
  case LLVMFNeg:
  case LLVMFCmp:
  case LLVMFPExt:
  case LLVMFPTrunc: return true;
  default:
    return (calls_prefix(instruction, "llvm.") || is_library_result(instruction) ||
            calls_prefix(instruction, "__double2float")) &&
           !is_exempt(instruction);
  }
}

static bool is_float(Value value) { return is_kind(value, LLVMFloatTypeKind); }

/* __half and bfloat16 are computed as floats, but keep their subnormals. */
static bool is_narrow(Value instruction) {
  LLVMUseRef use = LLVMGetFirstUse(instruction);
  Value user = use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
  return user && (calls(user, "__cuemu_narrow") ||
                  (calls(user, "__cuemu_float_to_bfloat16") &&
                   calls(operand(instruction, 0), "__cuemu_bfloat16_to_float")));
}

static bool may_be_subnormal(Value value, GHashTable *seen) {
  if (calls(value, FLUSH) || LLVMIsASIToFPInst(value) || LLVMIsAUIToFPInst(value)) return false;
  if (!LLVMIsAPHINode(value)) return !LLVMIsAConstant(value) || !LLVMIsNull(value);
  for (unsigned i = 0, is_new = g_hash_table_add(seen, value); is_new && i < operand_count(value);
       i++)
    if (may_be_subnormal(operand(value, i), seen)) return true;
  return false;
}

static void flush_result(Value instruction) {
  build_after(instruction);
  Value flushed = CALL(LLVMTypeOf(instruction), FLUSH, instruction);
  LLVMReplaceAllUsesWith(instruction, flushed);
  LLVMSetOperand(flushed, 0, instruction);
}

static void flush_operands(Value instruction) {
  build_before(instruction);
  for (unsigned at = 0; at < operand_count(instruction); at++) {
    Value value = operand(instruction, at);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (is_float(value) && may_be_subnormal(value, seen))
      LLVMSetOperand(instruction, at, CALL(LLVMTypeOf(value), FLUSH, value));
  }
}

/* --use_fast_math divides through a reciprocal, which is subnormal for the largest divisors. */
static void divide_fast(Value division) {
  if (opcode_of(division) != LLVMFDiv || !is_fast_math(division)) return;
  build_before(division);
  Value divisor = operand(division, 1);
  LLVMSetOperand(division, 1, CALL(LLVMTypeOf(divisor), "__cuemu_fast_divisor", divisor));
}

static bool flushes(Value function) {
  const char *mode = function_tag(function, MODE);
  return mode && g_str_has_prefix(mode, "preserve-sign");
}

void flush_subnormals(Value function) {
  if (!flushes(function)) return;
  LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, MODE, strlen(MODE));
  g_autoptr(GPtrArray) operations = g_ptr_array_new();
  EACH_INSTRUCTION(instruction, function) {
    if (computes(instruction) && !is_narrow(instruction)) g_ptr_array_add(operations, instruction);
  }
  EACH_ITEM(Value, operation, operations) {
    if (is_float(operation)) flush_result(operation);
  }
  EACH_ITEM(Value, operation, operations) {
    flush_operands(operation);
    divide_fast(operation);
  }
}

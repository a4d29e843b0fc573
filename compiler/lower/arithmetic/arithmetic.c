/* Gives arithmetic a GPU's results wherever C++ leaves them open. That is done here, once, so that
 * every engine and every level of optimisation gives the same bits. */
#include "compiler/lower/arithmetic/arithmetic.h"
#include "compiler/ir/loops.h"
#include "compiler/ir/pointers.h"
#include "compiler/ir/values.h"
#include "compiler/lower/arithmetic/math_library.h"
#include "compiler/model/model.h"
#include <math.h>

static bool is_computed(Value value, GHashTable *seen);

/* Whether every value that is stored through `pointer`, which points into a local variable, is the
 * result of arithmetic. */
static bool holds_only_computed(Value pointer, GHashTable *seen) {
  if (!g_hash_table_add(seen, pointer)) return true;
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    bool holds = LLVMIsAGetElementPtrInst(user) ? holds_only_computed(user, seen)
                 : LLVMIsAStoreInst(user)       ? is_computed(operand(user, 0), seen)
                 : is_memory_fill(user)         ? LLVMIsNull(operand(user, 1))
                                                : LLVMIsALoadInst(user) != NULL;
    if (!holds) return false;
  }
  return true;
}

/* Whether a NaN in `value` can only have come out of arithmetic. One that was merely copied keeps
 * its bits, which may be an integer's. */
static bool is_computed(Value value, GHashTable *seen) {
  LLVMOpcode opcode = opcode_of(value);
  if (!is_kind(value, LLVMFloatTypeKind)) return false;
  if (opcode == LLVMLoad) {
    Value base = pointer_base(operand(value, 0));
    return LLVMIsAAllocaInst(base) && holds_only_computed(base, seen);
  }
  if (LLVMIsAConstantFP(value)) return !isnan(LLVMConstRealGetDouble(value, &(LLVMBool){0}));
  if (calls_prefix(value, "llvm.fabs.") || calls_prefix(value, "llvm.copysign.") ||
      opcode == LLVMFNeg)
    return is_computed(operand(value, 0), seen);
  if (opcode != LLVMPHI && opcode != LLVMSelect)
    return opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul || opcode == LLVMFDiv ||
           opcode == LLVMFRem || calls_prefix(value, "llvm.") || is_library_result(value);
  if (!g_hash_table_add(seen, value)) return true;
  for (unsigned i = opcode == LLVMSelect; i < operand_count(value); i++)
    if (!is_computed(operand(value, i), seen)) return false;
  return true;
}

static void canonicalise_nan(Value user, unsigned at) {
  Value value = operand(user, at);
  if (!is_kind(value, LLVMFloatTypeKind) || LLVMIsAConstant(value)) return;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  if (!is_computed(value, seen)) return;
  build_before(user);
  Value nan = LLVMConstBitCast(i32(INT32_MAX), LLVMTypeOf(value));
  /* LLVM recognises a NaN test on a square root and removes it, which would leave the processor's
   * NaN. Testing the root plus 1 prevents that. */
  bool is_root = LLVMIsACallInst(value) && strstr(name_of(callee_of(value)), "sqrt");
  Value tested =
      is_root ? LLVMBuildFAdd(builder, value, LLVMConstReal(LLVMTypeOf(value), 1), "") : value;
  LLVMSetOperand(user, at, pick(is_nan(tested), nan, value));
}

static bool is_in_loop(GPtrArray *loops, Value instruction) {
  EACH_ITEM(const Loop *, loop, loops) {
    if (loop_contains(loop, instruction)) return true;
  }
  return false;
}

/* On a GPU, float arithmetic always gives the same NaN, while this processor's sign and payload
 * vary. So a NaN is replaced by the GPU's wherever the program could see its bits. Stores to local
 * variables within loops are left alone, to keep sums fast. */
static void canonicalise_operands(GPtrArray *loops, Value instruction) {
  if (LLVMIsAStoreInst(instruction)) {
    Value value = operand(instruction, 0);
    if (opcode_of(value) == LLVMFPExt)
      canonicalise_nan(value, 0);
    else if (!LLVMIsAAllocaInst(pointer_base(operand(instruction, 1))) ||
             !is_in_loop(loops, instruction))
      canonicalise_nan(instruction, 0);
  } else if (LLVMIsACallInst(instruction)) {
    Value callee = callee_of(instruction);
    if (callee && LLVMIsDeclaration(callee) && !calls_prefix(instruction, "__float_as_")) return;
    for (unsigned at = 0; at < LLVMGetNumArgOperands(instruction); at++)
      canonicalise_nan(instruction, at);
  } else if (opcode_of(instruction) == LLVMBitCast ||
             (LLVMIsAReturnInst(instruction) && operand_count(instruction))) {
    canonicalise_nan(instruction, 0);
  }
}

static void canonicalise_nans(Value function) {
  if (LLVMIsDeclaration(function)) return;
  g_autoptr(GPtrArray) loops = find_loops(function);
  EACH_INSTRUCTION(instruction, function) canonicalise_operands(loops, instruction);
}

static void forbid_shortcuts(Value instruction) {
  if (LLVMCanValueUseFastMathFlags(instruction))
    LLVMSetFastMathFlags(instruction, LLVMFastMathNone);
}

static void apply(Module module, void (*step)(Value instruction)) {
  EACH_FUNCTION(function, module) { EACH_INSTRUCTION(instruction, function) step(instruction); }
}

void fuse_products(Program *program) {
  EACH_FUNCTION(function, program->module) contract_sums(function);
}

void lower_arithmetic(Program *program) {
  EACH_FUNCTION(function, program->module) canonicalise_nans(function);
  EACH_FUNCTION(function, program->module) flush_subnormals(function);
  EACH_FUNCTION(function, program->module) assume_counters_and_indices_fit(function);
  link_library(program->module);
  define_integer_results(program->module);
  apply(program->module, forbid_shortcuts);
  module_run_passes(program->module, "always-inline,globaldce");
}

/* Fuses a*b + c, a*b - c and c - a*b into one FMA, which rounds once, wherever nvcc does so without
 * -fmad=false. */
#include "compiler/ir/loops.h"
#include "compiler/ir/pointers.h"
#include "compiler/model/model.h"

enum { LONGEST_TEST = 5 };

static bool may_contract(Value value) {
  return LLVMIsAInstruction(value) && LLVMCanValueUseFastMathFlags(value) &&
         LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract;
}

static Value negated(Value value) { return LLVMBuildFNeg(builder, value, ""); }

typedef struct {
  Value product; /* NULL if the term is not a product */
  bool is_negative;
} Term;

static Term unsigned_term(Value value) {
  Term term = {original_of(value), false};
  while (LLVMIsAInstruction(term.product) && opcode_of(term.product) == LLVMFNeg)
    term = (Term){original_of(operand(term.product, 0)), !term.is_negative};
  return term;
}

static bool is_product(Value value) { return may_contract(value) && opcode_of(value) == LLVMFMul; }
static bool is_sum(Value value) {
  return may_contract(value) && (opcode_of(value) == LLVMFAdd || opcode_of(value) == LLVMFSub);
}

static bool share_block(Value one, Value other) {
  return LLVMGetInstructionParent(one) == LLVMGetInstructionParent(other);
}

static bool have_same_factors(Value product, Value other) {
  if (!is_product(other)) return false;
  bool swapped = operand(other, 0) != operand(product, 0);
  return operand(other, swapped) == operand(product, 0) &&
         operand(other, !swapped) == operand(product, 1);
}

static bool are_alike(Value product, Value other) {
  return have_same_factors(product, other) && share_block(product, other);
}

/* Whether the value is used only in sums. A store to a local variable is assumed to lead to one. */
static bool is_only_added(Value value) {
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    bool is_kept = LLVMIsAStoreInst(user) && LLVMIsAAllocaInst(pointer_base(operand(user, 1)));
    if (!is_kept && !is_sum(user) && !(opcode_of(user) == LLVMFNeg && is_only_added(user)))
      return false;
  }
  return true;
}

/* nvcc computes a product once, however often it is written, and fuses it everywhere or nowhere. */
static bool is_needed_alone(Value product) {
  Value factor = operand(product, LLVMIsAConstant(operand(product, 0)) != NULL);
  if (LLVMIsAConstant(factor)) return true; /* it is folded */
  EACH_USE(use, factor) {
    if (are_alike(product, LLVMGetUser(use)) && !is_only_added(LLVMGetUser(use))) return true;
  }
  return false;
}

/* The result of && or ||. */
static bool is_joined_condition(Value value) {
  return opcode_of(value) == LLVMPHI && LLVMTypeOf(value) == I1;
}

/* Whether `value`, a few steps on, decides if the loop ends. */
static bool decides_exit(const Loop *loop, Value value, unsigned steps) {
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    LLVMOpcode opcode = opcode_of(user);
    bool passes_on = is_sum(user) || opcode == LLVMFCmp || opcode == LLVMXor ||
                     is_joined_condition(user) || calls_prefix(user, "llvm.sqrt.");
    if (passes_on && steps && decides_exit(loop, user, steps - 1)) return true;
    for (unsigned i = 0; LLVMIsABranchInst(user) && i < LLVMGetNumSuccessors(user); i++) {
      Value next = LLVMGetFirstInstruction(LLVMGetSuccessor(user, i));
      if (!loop_contains(loop, next)) return true;
      if (is_joined_condition(next) && steps && decides_exit(loop, next, steps - 1)) return true;
    }
  }
  return false;
}

/* Whether the product is used both in the loop's exit test and after it, as x * x is in a
 * Mandelbrot loop. nvcc fuses only within a basic block. It can merge the blocks of an `if`, but
 * not those on either side of a loop's exit, so it leaves such a product unfused. */
static bool is_shared_across_exit(const Loop *loop, Value product) {
  Value factor = operand(product, LLVMIsAConstant(operand(product, 0)) != NULL);
  Value first_sum = NULL;
  bool decides = false, is_apart = false;
  EACH_USE(use, factor) {
    Value same = LLVMGetUser(use);
    if (!have_same_factors(product, same) || !loop_contains(loop, same)) continue;
    decides |= decides_exit(loop, same, LONGEST_TEST);
    EACH_USE(later, same) {
      if (!first_sum) first_sum = LLVMGetUser(later);
      is_apart |= !share_block(first_sum, LLVMGetUser(later));
    }
  }
  return decides && is_apart;
}

static Term wide_term(GPtrArray *loops, Value value) {
  Term term = unsigned_term(value);
  if (!is_product(term.product) || is_needed_alone(term.product)) return (Term){0};
  EACH_ITEM(const Loop *, loop, loops) {
    if (loop_contains(loop, term.product) && is_shared_across_exit(loop, term.product))
      return (Term){0};
  }
  return term;
}

/* See cuemu/narrow_scalar.h: a product of halves is rounded to one, and widened for the sum. */
static Term narrow_term(Value value) {
  Term term = unsigned_term(value);
  if (!calls(term.product, "__cuemu_half_to_float") &&
      !calls(term.product, "__cuemu_bfloat16_to_float"))
    return (Term){0};
  Value rounded = original_of(operand(term.product, 0));
  if (!calls_prefix(rounded, "__cuemu_float_to_")) return (Term){0};
  term.product = operand(rounded, 0);
  return calls(term.product, "__cuemu_narrow_multiply") ? term : (Term){0};
}

typedef struct {
  Value sum;
  Term term;
  unsigned side;
} Fusion;

static bool looks_negative(Term term) {
  return term.is_negative != (opcode_of(operand(term.product, 0)) == LLVMFNeg);
}

/* Of two products the first is fused, but -a*b + c*d counts as c*d - a*b, and a*b - a*b is 0. */
static Fusion choose_fusion(GPtrArray *loops, Value sum) {
  bool is_narrow = calls(sum, "__cuemu_narrow_add");
  if (is_narrow ? !may_contract(sum) : !is_sum(sum)) return (Fusion){0};
  Term terms[2];
  for (unsigned i = 0; i < 2; i++)
    terms[i] = is_narrow ? narrow_term(operand(sum, i)) : wide_term(loops, operand(sum, i));
  bool both = terms[0].product && terms[1].product;
  if (both && are_alike(terms[0].product, terms[1].product)) return (Fusion){0};
  unsigned side = both ? opcode_of(sum) == LLVMFAdd && looks_negative(terms[0]) : !terms[0].product;
  return (Fusion){sum, terms[side], side};
}

static void fuse(const Fusion *fusion) {
  Value sum = fusion->sum, product = fusion->term.product;
  Value left = operand(product, 0), right = operand(product, 1),
        other = operand(sum, !fusion->side);
  bool subtracts = opcode_of(sum) == LLVMFSub;
  Type type = LLVMTypeOf(sum);
  build_before(sum);
  if (fusion->term.is_negative != (subtracts && fusion->side == 1)) left = negated(left);
  if (subtracts && fusion->side == 0) other = negated(other);
  replace_instruction(sum, LLVMIsACallInst(sum)
                               ? CALL(type, "__cuemu_narrow_fma", left, right, other)
                               : build_intrinsic("llvm.fma", VALUES(left, right, other), &type, 1));
}

void contract_sums(Value function) {
  if (LLVMIsDeclaration(function)) return;
  g_autoptr(GPtrArray) loops = find_loops(function);
  g_autoptr(GPtrArray) fusions = g_ptr_array_new_with_free_func(g_free);
  EACH_INSTRUCTION(instruction, function) {
    Fusion fusion = choose_fusion(loops, instruction);
    if (fusion.term.product) g_ptr_array_add(fusions, g_memdup2(&fusion, sizeof fusion));
  }
  EACH_ITEM(const Fusion *, fusion, fusions) fuse(fusion);
}

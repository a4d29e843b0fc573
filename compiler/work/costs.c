#include "compiler/work/costs.h"
#include "abi/mma.h"
#include "compiler/ir/program.h"
#include "compiler/ir/values.h"

enum { FP64_CYCLES = 8, SFU_CYCLES = 18, SHUFFLE_CYCLES = 24, BARRIER_CYCLES = 12 };
enum { FENCE_CYCLES = 680, TENSOR_CYCLES = 32 };

/* The usual path through a routine. `real` counts instructions in its own precision. */
typedef struct {
  uint16_t real, other, sfu, cycles;
} Routine;

static const struct {
  const char *names;
  Routine of_float, of_double;
} routines[] = {
    {" divide __fdiv __ddiv __frcp __drcp ", {5, 4, 2, 58}, {8, 7, 1, 125}},
    {" sqrt __fsqrt __dsqrt hypot ", {4, 5, 1, 57}, {8, 9, 1, 95}},
    {" rsqrt __frsqrt __exp __exp10 exp2 __log __log2 __log10 __fdivide ",
     {2, 1, 1, 42},
     {6, 6, 1, 80}},
    {" __sin __cos ", {1, 0, 1, 24}, {0}},
    {" __pow __tan ", {4, 2, 2, 70}, {0}},
    {" exp exp10 expm1 ", {6, 1, 1, 42}, {16, 7, 0, 153}},
    {" log log2 log10 log1p ", {16, 9, 0, 88}, {30, 50, 1, 291}},
    {" sin cos sinpi cospi ", {11, 12, 1, 110}, {16, 23, 2, 232}},
    {" tanh sinh cosh ", {9, 4, 2, 65}, {14, 27, 0, 166}},
    {" pow ", {36, 24, 3, 274}, {85, 105, 1, 787}},
    {" erf erfc ", {11, 10, 0, 66}, {42, 30, 5, 386}},
    {" floor ceil trunc rint nearbyint round lrint llrint lround llround ",
     {0, 0, 1, 18},
     {0, 0, 1, 20}},
    {" fmin fmax copysign __saturate ", {0, 1, 0, 4}, {1, 2, 0, 16}},
    {" fabs ", {0}, {0}},
};
static const Routine other_of_float = {12, 5, 1, 77}, other_of_double = {24, 8, 1, 229};
/* These branch around a path for rare arguments, so nothing overlaps with them. */
static const char branching_of_float[] = " divide __fdiv __frcp sqrt __fsqrt sin cos pow ";
static const char branching_of_double[] =
    " divide __ddiv __drcp sqrt __dsqrt rsqrt exp log sin cos pow ";

static bool is_double(Value value) { return is_kind(value, LLVMDoubleTypeKind); }
static bool is_real(Value value) { return is_double(value) || is_kind(value, LLVMFloatTypeKind); }

static Effort routine_cost(const char *name, bool in_double) {
  g_autofree char *word = g_strconcat(" ", name, " ", NULL);
  Routine routine = in_double ? other_of_double : other_of_float;
  for (size_t i = 0; i < G_N_ELEMENTS(routines); i++)
    if (strstr(routines[i].names, word))
      routine = in_double ? routines[i].of_double : routines[i].of_float;
  Effort cost = {
      {[WORK_INTEGER] = routine.other, [WORK_SFU] = routine.sfu, [WORK_CYCLES] = routine.cycles}};
  if (strstr(in_double ? branching_of_double : branching_of_float, word)) {
    cost.of[WORK_INTEGER]--;
    cost.of[WORK_CONTROL]++;
  }
  cost.of[in_double ? WORK_FP64 : WORK_FP32] = routine.real;
  cost.of[in_double ? WORK_FP64_FMAS : WORK_FP32_FMAS] = routine.real;
  return cost;
}

/* `measure` is that of the operation on floats. */
static Effort real_cost(Value result, WorkMeasure measure) {
  bool in_double = is_double(result);
  Effort cost = {{[WORK_CYCLES] = in_double ? FP64_CYCLES : ALU_CYCLES}};
  cost.of[in_double ? WORK_FP64 : WORK_FP32] = 1;
  cost.of[measure + (in_double ? WORK_FP64_ADDS - WORK_FP32_ADDS : 0)] = 1;
  return cost;
}

static Effort conversion_cost(void) {
  return (Effort){{[WORK_SFU] = 1, [WORK_CYCLES] = SFU_CYCLES}};
}

static bool is_power_of_two(Value value) {
  return !LLVMIsAConstantInt(value) || __builtin_popcountll(LLVMConstIntGetZExtValue(value)) == 1;
}

/* A GPU has no divider. It multiplies by a reciprocal, which it first has to find unless the
 * divisor is a constant. A constant that unrolling gives is mostly a power of two. */
static Effort division_cost(Value division, bool by_constant) {
  LLVMOpcode opcode = opcode_of(division);
  bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem,
       is_remainder = opcode == LLVMURem || opcode == LLVMSRem;
  if (by_constant && is_power_of_two(operand(division, 1))) return integer_cost(is_signed ? 3 : 1);
  if (by_constant) return integer_cost((float)(2 + is_signed + is_remainder));
  float others = (is_signed ? 14.0F : 9.0F) + (width_of(division) > 32 ? 6.0F : 0.0F);
  return (Effort){{[WORK_INTEGER] = others, [WORK_CYCLES] = 50}};
}

Effort reciprocal_cost(void) {
  return (Effort){{[WORK_INTEGER] = 6, [WORK_SFU] = 3, [WORK_CYCLES] = 84}};
}

static uint64_t constant_operand(Value call, unsigned at) {
  return LLVMIsAConstantInt(operand(call, at)) ? LLVMConstIntGetZExtValue(operand(call, at)) : 0;
}

/* An instruction computes 16 by 8 sums, each of 16 halves or as many bits of another type. */
static Effort tensor_cost(float instructions) {
  return (Effort){{[WORK_TENSOR] = instructions,
                   [WORK_TENSOR_FLOPS] = instructions * 16 * 8 * 16 * 2,
                   [WORK_CYCLES] = TENSOR_CYCLES}};
}

static Effort mma_cost(Value take) {
  uint64_t bits = constant_operand(take, 2);
  MmaShape shape;
  memcpy(&shape, &bits, sizeof shape);
  bool is_first_result = !constant_operand(take, 3);
  return is_first_result ? tensor_cost((float)(shape.rows * shape.words) / (16 * 8)) : (Effort){0};
}

static Effort warp_cost(Value call) {
  uint64_t op = constant_operand(call, 0);
  if (op == CUEMU_WARP_SYNC) return (Effort){{[WORK_CONTROL] = 1}};
  if (op >= CUEMU_VOTE_BALLOT && op <= CUEMU_VOTE_UNI) return integer_cost(1);
  return (Effort){{[WORK_LOAD_STORE] = 1, [WORK_SHUFFLES] = 1, [WORK_CYCLES] = SHUFFLE_CYCLES}};
}

static Effort primitive_cost(Value call, const char *name) {
  if (!strcmp(name, "register")) return integer_cost(constant_operand(call, 0) < CUEMU_BLOCK_DIM);
  if (!strcmp(name, "warp")) return warp_cost(call);
  if (strstr(name, "barrier"))
    return (Effort){{[WORK_CONTROL] = 1, [WORK_BARRIERS] = 1, [WORK_CYCLES] = BARRIER_CYCLES}};
  if (!strcmp(name, "fence") && constant_operand(call, 0) != CUEMU_SCOPE_BLOCK)
    return (Effort){{[WORK_CONTROL] = 1, [WORK_CYCLES] = FENCE_CYCLES}};
  if (!strcmp(name, "mma_multiply")) return tensor_cost(2);
  if (!strcmp(name, "mma_take")) return mma_cost(call);
  if (strstr(name, "half") || strstr(name, "bfloat") || g_str_has_prefix(name, "narrow"))
    return (Effort){{[WORK_FP16] = 1, [WORK_CYCLES] = ALU_CYCLES}};
  return integer_cost(1);
}

/* "llvm.sqrt.f32", "sqrtf" and "__fsqrt_rn" give "sqrt", "sqrt" and "__fsqrt". */
static char *stem_of(const char *name, bool in_float) {
  if (g_str_has_prefix(name, "llvm.")) return g_strndup(name + 5, strcspn(name + 5, "."));
  size_t length = strlen(name);
  if (length > 3 && name[length - 3] == '_' && name[length - 2] == 'r') length -= 3;
  return g_strndup(name, length - (in_float && name[length - 1] == 'f'));
}

static Effort call_cost(Value call) {
  if (is_device_call(call) || !callee_of(call))
    return (Effort){{[WORK_CONTROL] = 2, [WORK_CYCLES] = 2 * BRANCH_CYCLES}};
  const char *name = name_of(callee_of(call));
  if (g_str_has_prefix(name, "__cuemu_")) return primitive_cost(call, name + strlen("__cuemu_"));
  if (!LLVMGetNumArgOperands(call) || strstr(name, "_as_")) return (Effort){0};
  Value argument = operand(call, 0);
  if (g_str_has_prefix(name, "__") && LLVMTypeOf(argument) != LLVMTypeOf(call))
    return conversion_cost();
  if (!is_real(argument)) return integer_cost(1);
  g_autofree char *stem = stem_of(name, !is_double(argument));
  if (strstr(stem, "fma") && LLVMGetNumArgOperands(call) == 3)
    return real_cost(call, WORK_FP32_FMAS);
  if (g_str_has_suffix(stem, "mul")) return real_cost(call, WORK_FP32_MULTIPLIES);
  if (g_str_has_suffix(stem, "add") || g_str_has_suffix(stem, "sub"))
    return real_cost(call, WORK_FP32_ADDS);
  return routine_cost(stem, is_double(argument));
}

static Effort real_division_cost(Value division) {
  Value divisor = operand(division, 1);
  int exponent;
  if (LLVMIsAConstantFP(divisor) &&
      __builtin_frexp(LLVMConstRealGetDouble(divisor, &(LLVMBool){0}), &exponent) == 0.5)
    return real_cost(division, WORK_FP32_MULTIPLIES);
  bool is_fast =
      !is_double(division) && LLVMGetFastMathFlags(division) & LLVMFastMathAllowReciprocal;
  return routine_cost(is_fast ? "__fdivide" : "divide", is_double(division));
}

Effort cost_of(Value instruction, bool by_constant) {
  switch (opcode_of(instruction)) {
  case LLVMFAdd:
  case LLVMFSub: return real_cost(instruction, WORK_FP32_ADDS);
  case LLVMFMul: return real_cost(instruction, WORK_FP32_MULTIPLIES);
  case LLVMFDiv:
  case LLVMFRem: return real_division_cost(instruction);
  case LLVMFCmp:
    return is_double(operand(instruction, 0))
               ? (Effort){{[WORK_FP64] = 1, [WORK_CYCLES] = FP64_CYCLES}}
               : integer_cost(1);
  case LLVMUDiv:
  case LLVMSDiv:
  case LLVMURem:
  case LLVMSRem: return division_cost(instruction, by_constant);
  case LLVMFPToUI:
  case LLVMFPToSI:
  case LLVMFPExt:
  case LLVMFPTrunc: return conversion_cost();
  case LLVMUIToFP:
  case LLVMSIToFP: return is_double(instruction) ? conversion_cost() : integer_cost(1);
  case LLVMCall: return call_cost(instruction);
  case LLVMICmp: return integer_cost(width_of(operand(instruction, 0)) > 32 ? 2 : 1);
  case LLVMSelect: return integer_cost(1);
  default:
    if (!LLVMIsABinaryOperator(instruction)) return (Effort){0};
    /* A comparison combines its result with another predicate for nothing. */
    return integer_cost(width_of(instruction) == 1 ? 0 : width_of(instruction) > 32 ? 2 : 1);
  }
}

bool is_emulation(Value instruction) {
  return is_note(instruction) || calls(instruction, "__cuemu_peek") ||
         calls(instruction, "__cuemu_poke") || calls(instruction, "__cuemu_mma_scratch") ||
         calls(instruction, "__cuemu_mma_give") || calls_prefix(instruction, "llvm.dbg.") ||
         metadata_of(instruction, UNCHECKED_METADATA);
}

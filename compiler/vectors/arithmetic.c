/* Vectorises instructions that access no memory. One vector instruction serves all lanes if the
 * processor has one that gives the same bits; otherwise the lanes take turns. */
#include "compiler/vectors/requests.h"

/* Intrinsics that have a vector form, and how many of their operands are then vectors. */
static const struct {
  const char *prefix;
  unsigned vectors;
} elementwise[] = {
    {"llvm.abs.", 1},      {"llvm.bitreverse.", 1}, {"llvm.bswap.", 1},     {"llvm.ceil.", 1},
    {"llvm.copysign.", 2}, {"llvm.ctlz.", 1},       {"llvm.ctpop.", 1},     {"llvm.cttz.", 1},
    {"llvm.fabs.", 1},     {"llvm.floor.", 1},      {"llvm.fma.", 3},       {"llvm.fshl.", 3},
    {"llvm.fshr.", 3},     {"llvm.is.fpclass.", 1}, {"llvm.maximum.", 2},   {"llvm.maxnum.", 2},
    {"llvm.minimum.", 2},  {"llvm.minnum.", 2},     {"llvm.nearbyint.", 1}, {"llvm.rint.", 1},
    {"llvm.round.", 1},    {"llvm.roundeven.", 1},  {"llvm.sadd.sat.", 2},  {"llvm.smax.", 2},
    {"llvm.smin.", 2},     {"llvm.sqrt.", 1},       {"llvm.ssub.sat.", 2},  {"llvm.trunc.", 1},
    {"llvm.uadd.sat.", 2}, {"llvm.umax.", 2},       {"llvm.umin.", 2},      {"llvm.usub.sat.", 2}};

/* Computes a linear value for lane 0 only. Its operands need not be linear themselves. */
static Value emit_scalar(Emitter *emitter, Value instruction) {
  g_autofree Value *inputs = g_new0(Value, input_count(instruction) + 1);
  for (unsigned i = 0; i < input_count(instruction); i++)
    inputs[i] = get_lane(emitter, operand(instruction, i), (Lane){i64(0), NULL});
  return build_like(instruction, inputs);
}

static Value emit_vector(Emitter *emitter, Value instruction) {
  Value inputs[3] = {0};
  bool takes_scalar = LLVMIsAGetElementPtrInst(instruction) || LLVMIsASelectInst(instruction);
  for (unsigned i = 0; i < input_count(instruction); i++) {
    Value input = operand(instruction, i);
    bool stays = i == 0 && takes_scalar && is_uniform(emitter->analysis, input);
    inputs[i] = stays ? get_value(emitter, input) : get_vector(emitter, input);
  }
  return build_like(instruction, inputs);
}

/* Written out, since LLVM would expand the saturating intrinsic one lane at a time. */
static Value emit_saturating_conversion(Emitter *emitter, Value call, bool is_signed) {
  Type from = LLVMTypeOf(operand(call, 0)), to = vector_type(emitter, LLVMTypeOf(call));
  int value_bits = (int)LLVMGetIntTypeWidth(LLVMTypeOf(call)) - is_signed;
  double limit = 2.0 * (double)((uint64_t)1 << (value_bits - 1));
  Value source = get_vector(emitter, operand(call, 0));
  Value above = build_splat(emitter, LLVMConstReal(from, limit)),
        least = build_splat(emitter, LLVMConstReal(from, is_signed ? -limit : 0));
  Value largest =
      build_splat(emitter, LLVMConstInt(LLVMTypeOf(call), UINT64_MAX >> (64 - value_bits), false));
  Value raised = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGT, source, least, ""),
                                 source, least, "");
  Value result = LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, raised, to, "");
  result = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGE, source, above, ""), largest,
                           result, "");
  return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, source, source, ""),
                         LLVMConstNull(to), result, "");
}

/* A reciprocal serves all lanes if the divisor is uniform, and all rounds of a loop that leaves the
 * divisor alone. It is made slightly too large, so that an exact quotient is not rounded down to
 * the integer below. The excess is too small to lift any other quotient to the next integer. */
static Value reciprocal_of(Emitter *emitter, Value divisor, LLVMOpcode widen) {
  const double excess = 0x1p-40;
  Type real = LLVMDoubleTypeInContext(context), single = LLVMFloatTypeInContext(context);
  if (is_uniform(emitter->analysis, divisor)) {
    Value wide = LLVMBuildCast(builder, widen, get_value(emitter, divisor), real, "");
    return build_splat(emitter, LLVMBuildFDiv(builder, LLVMConstReal(real, 1 + excess), wide, ""));
  }
  /* Floats divide three times as fast. One step of Newton's method then squares their error, to
   * less than 2^-45. */
  Value all = get_vector(emitter, divisor),
        narrow = LLVMBuildCast(builder, widen, all, vector_type(emitter, single), ""),
        wide = LLVMBuildCast(builder, widen, all, vector_type(emitter, real), "");
  Value rough = LLVMBuildFDiv(builder, build_splat(emitter, LLVMConstReal(single, 1)), narrow, "");
  rough = LLVMBuildFPExt(builder, rough, LLVMTypeOf(wide), "");
  Value correction = build_intrinsic("llvm.fmuladd",
                                     VALUES(LLVMBuildFNeg(builder, wide, ""), rough,
                                            build_splat(emitter, LLVMConstReal(real, 2 + excess))),
                                     (Type[]){LLVMTypeOf(wide)}, 1);
  return LLVMBuildFMul(builder, rough, correction, "");
}

/* Processors have no vector division of integers, so this works with doubles. They hold 32-bit
 * integers exactly, and an idle lane that divides by zero does not trap. */
static Value emit_division(Emitter *emitter, Value division) {
  LLVMOpcode opcode = opcode_of(division);
  if (LLVMGetIntTypeWidth(LLVMTypeOf(division)) > 32) return emit_by_lane(emitter, division, NULL);
  Value by = operand(division, 1);
  if (LLVMIsAConstantInt(by) && !LLVMIsNull(by)) return emit_vector(emitter, division);
  bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
  Type real = vector_type(emitter, LLVMDoubleTypeInContext(context));
  LLVMOpcode widen = is_signed ? LLVMSIToFP : LLVMUIToFP;
  Value dividend = get_vector(emitter, operand(division, 0)), divisor = get_vector(emitter, by);
  Value wide = LLVMBuildCast(builder, widen, dividend, real, "");
  Value exact = LLVMBuildFMul(builder, wide, reciprocal_of(emitter, by, widen), "");
  Value quotient =
      LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, exact, LLVMTypeOf(dividend), "");
  if (opcode == LLVMSDiv || opcode == LLVMUDiv) return quotient;
  return LLVMBuildSub(builder, dividend, LLVMBuildMul(builder, quotient, divisor, ""), "");
}

static bool is_float_or_double(Value value) {
  return is_kind(value, LLVMFloatTypeKind) || is_kind(value, LLVMDoubleTypeKind);
}

static Value emit_call(Emitter *emitter, Value call) {
  bool is_signed = calls_prefix(call, "llvm.fptosi.sat.");
  if ((is_signed || calls_prefix(call, "llvm.fptoui.sat.")) &&
      is_float_or_double(operand(call, 0)) && size_of(LLVMTypeOf(call)) <= 8)
    return emit_saturating_conversion(emitter, call, is_signed);
  for (size_t i = 0; i < G_N_ELEMENTS(elementwise); i++) {
    if (!calls_prefix(call, elementwise[i].prefix)) continue;
    Value inputs[3] = {0};
    for (unsigned at = 0; at < input_count(call); at++)
      inputs[at] =
          at < elementwise[i].vectors ? get_vector(emitter, operand(call, at)) : operand(call, at);
    g_autofree char *name = g_strndup(elementwise[i].prefix, strlen(elementwise[i].prefix) - 1);
    return build_intrinsic(name, inputs, input_count(call), (Type[]){LLVMTypeOf(inputs[0])}, 1);
  }
  return emit_by_lane(emitter, call, NULL);
}

Value vectorise_instruction(Emitter *emitter, Value instruction) {
  emitter->buffers_used = 0;
  if (calls(instruction, "__cuemu_exit_thread")) return NULL; /* its block ends here */
  if (calls(instruction, "__cuemu_activemask")) return emitter->mask;
  if (calls(instruction, "__cuemu_fence")) {
    LLVMBuildFence(builder, LLVMAtomicOrderingSequentiallyConsistent,
                   operand(instruction, 0) == i32(CUEMU_SCOPE_BLOCK), "");
    return NULL;
  }
  if (is_request(instruction)) {
    vectorise_request(emitter, instruction);
    return NULL;
  }
  if (is_warp_operation(instruction)) return vectorise_warp_operation(emitter, instruction);
  if (is_atomic(instruction)) return vectorise_atomic(emitter, instruction);
  if (shape_of(emitter->analysis, instruction).kind == SHAPE_LINEAR)
    return emit_scalar(emitter, instruction);
  switch (opcode_of(instruction)) {
  case LLVMLoad:
  case LLVMStore: return vectorise_access(emitter, instruction);
  case LLVMCall: return emit_call(emitter, instruction);
  case LLVMSDiv:
  case LLVMUDiv:
  case LLVMSRem:
  case LLVMURem: return emit_division(emitter, instruction);
  case LLVMFRem: return emit_by_lane(emitter, instruction, NULL);
  default: return emit_vector(emitter, instruction);
  }
}

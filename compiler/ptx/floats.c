/* PTX's floating-point arithmetic. An approximate instruction gives the rounded true value. */
#include "compiler/ptx/emit.h"

typedef struct {
  const PtxType *type;
  Rounding rounding;
  bool flushes, saturates, relu, spreads_nan, multiplies_signs;
} Modes;

/* Arithmetic with an explicit rounding mode, through the device library's __fadd_rz and similar
 * functions. */
static Value directed(Instruction *in, const Modes *modes, Value *x) {
  static const char *const names[][2] = {
      [REAL_ADD] = {"fadd", "dadd"},   [REAL_SUB] = {"fsub", "dsub"}, [REAL_MUL] = {"fmul", "dmul"},
      [REAL_FMA] = {"fmaf", "fma"},    [REAL_DIV] = {"fdiv", "ddiv"}, [REAL_RCP] = {"frcp", "drcp"},
      [REAL_SQRT] = {"fsqrt", "dsqrt"}};
  static const char *const suffixes[] = {[TOWARD_ZERO] = "rz", [DOWNWARD] = "rd", [UPWARD] = "ru"};
  g_autofree char *name = g_strdup_printf("__%s_%s", names[in->variant][modes->type->bits == 64],
                                          suffixes[modes->rounding]);
  return build_call(LLVMTypeOf(*x), name, x, in->statement->operand_count - 1);
}

/* -0 is less than +0, and a NaN loses unless .NaN says otherwise. */
static Value extreme(const Modes *modes, bool greatest, Value a, Value b) {
  Value first = compare_reals(greatest ? LLVMRealOGT : LLVMRealOLT, a, b);
  Value tie = as_type(binary(greatest ? LLVMAnd : LLVMOr, as_bits(a), as_bits(b)), LLVMTypeOf(a));
  Value best = pick(compare_reals(LLVMRealOEQ, a, b), tie, pick(first, a, b));
  return modes->spreads_nan ? pick(is_nan(a), a, best) : pick(is_nan(b), a, best);
}

static Value extreme_of_sizes(const Modes *modes, bool greatest, Value a, Value b) {
  Value size = extreme(modes, greatest, INTRINSIC("llvm.fabs", a), INTRINSIC("llvm.fabs", b));
  return INTRINSIC("llvm.copysign", size,
                   as_type(binary(LLVMXor, as_bits(a), as_bits(b)), LLVMTypeOf(a)));
}

/* FMA for 16-bit formats, whose product is exact as a double. An inexact sum gets its lowest bit
 * set (rounding to odd), so that rounding it to the narrow format gives the same as rounding
 * once. */
static Value narrow_fma(Value *x) {
  for (unsigned i = 0; i < 3; i++) x[i] = LLVMBuildFPExt(builder, x[i], F64, "");
  Value product = binary(LLVMFMul, x[0], x[1]), sum = binary(LLVMFAdd, product, x[2]);
  Value added = binary(LLVMFSub, sum, product);
  Value error = binary(LLVMFAdd, binary(LLVMFSub, product, binary(LLVMFSub, sum, added)),
                       binary(LLVMFSub, x[2], added));
  Value too_large = with(LLVMLShr, binary(LLVMXor, as_bits(error), as_bits(sum)), 63);
  Value odd = with(LLVMOr, binary(LLVMSub, as_bits(sum), too_large), 1);
  return pick(compare_reals(LLVMRealONE, error, real_like(error, 0)), as_type(odd, F64), sum);
}

static Value compute(Instruction *in, const Modes *modes, Value *x) {
  if (modes->rounding != NEAREST_EVEN) return directed(in, modes, x);
  Value one = real_like(*x, 1);
  switch (in->variant) {
  case REAL_ADD: return binary(LLVMFAdd, x[0], x[1]);
  case REAL_SUB: return binary(LLVMFSub, x[0], x[1]);
  case REAL_MUL: return binary(LLVMFMul, x[0], x[1]);
  case REAL_FMA: return lane_bits(modes->type) < 32 ? narrow_fma(x) : intrinsic("llvm.fma", x, 3);
  case REAL_DIV: return binary(LLVMFDiv, x[0], x[1]);
  case REAL_RCP: return binary(LLVMFDiv, one, *x);
  case REAL_SQRT: return INTRINSIC("llvm.sqrt", *x);
  case REAL_RSQRT: return binary(LLVMFDiv, one, INTRINSIC("llvm.sqrt", *x));
  case REAL_MIN:
  case REAL_MAX:
    return (modes->multiplies_signs ? extreme_of_sizes : extreme)(modes, in->variant == REAL_MAX,
                                                                  x[0], x[1]);
  case REAL_ABS: return INTRINSIC("llvm.fabs", *x);
  case REAL_NEG: return LLVMBuildFNeg(builder, *x, "");
  case REAL_COPYSIGN: return INTRINSIC("llvm.copysign", x[1], x[0]);
  case REAL_SIN: return INTRINSIC("llvm.sin", *x);
  case REAL_COS: return INTRINSIC("llvm.cos", *x);
  case REAL_LG2: return INTRINSIC("llvm.log2", *x);
  case REAL_EX2: return INTRINSIC("llvm.exp2", *x);
  default: return CALL(F32, "tanhf", LLVMBuildFPCast(builder, *x, F32, ""));
  }
}

static Value compute_lane(Instruction *in, const Modes *modes, unsigned lane) {
  const PtxType *type = modes->type;
  Value x[3] = {0};
  for (unsigned i = 0; i == 0 || has_operand(in, i + 1); i++) {
    x[i] = decode_real(part_of(source(in, i + 1), lane, lane_bits(type)), type);
    if (modes->flushes) x[i] = flush_subnormal(x[i], type);
  }
  Value result = compute(in, modes, x);
  if (in->variant == REAL_COPYSIGN) return as_bits(result);
  if (modes->flushes) result = flush_subnormal(result, type);
  return encode_real(limit_real(result, modes->saturates, modes->relu), type, NEAREST_EVEN, false);
}

void emit_real(Instruction *in) {
  Modes modes = {.type = type_at(in, 0)};
  bool rounds = in->variant <= REAL_SQRT && lane_bits(modes.type) >= 32;
  int rounding = take_one(in, rounds ? "rn rz rm rp" : "rn");
  modes.rounding = MAX(rounding, NEAREST_EVEN);
  modes.flushes = take(in, "ftz");
  modes.saturates = take(in, "sat");
  modes.relu = take(in, "relu");
  modes.spreads_nan = take(in, "NaN");
  modes.multiplies_signs = (in->variant == REAL_MIN || in->variant == REAL_MAX) &&
                           take(in, "xorsign") && take(in, "abs");
  take_one(in, "approx full");
  Value parts[2];
  for (unsigned lane = 0; lane < modes.type->lanes; lane++)
    parts[lane] = compute_lane(in, &modes, lane);
  set_result(in, join_parts(parts, modes.type->lanes));
}

void emit_testp(Instruction *in) {
  enum { NOT_A_NUMBER = 0x3, INFINITE = 0x204, NORMAL = 0x108, SUBNORMAL = 0x90, ZERO = 0x60 };
  /* PTX counts zero as normal. The bits are those of llvm.is.fpclass. */
  static const unsigned classes[] = {NORMAL | SUBNORMAL | ZERO,
                                     INFINITE,
                                     0x3ff & ~NOT_A_NUMBER,
                                     NOT_A_NUMBER,
                                     NORMAL | ZERO,
                                     SUBNORMAL};
  int test = need_one(in, "finite infinite number notanumber normal subnormal");
  set_result(in, INTRINSIC("llvm.is.fpclass", decode_real(source(in, 1), type_at(in, 0)),
                           i32(classes[test])));
}

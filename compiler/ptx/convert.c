/* PTX's cvt. */
#include "compiler/ptx/emit.h"

typedef struct {
  const PtxType *to, *from;
  int rounding, integer_rounding; /* -1 for none */
  bool flushes, saturates, relu, stays_finite;
} Conversion;

static Value integer_to_integer(const Conversion *how, Value value) {
  bool from_signed = how->from->kind == 's';
  if (!how->saturates) return resize(value, how->to->bits, from_signed);
  Value wide = resize(value, how->from->bits == 64 || how->to->bits == 64 ? 128 : 64, from_signed);
  return resize(saturate(wide, how->to->bits, how->to->kind == 's'), how->to->bits, false);
}

/* Rounds a 64-bit integer to a double in the given mode. If the final format is narrower still, the
 * lost bits set a sticky bit instead, which avoids rounding twice. */
static Value long_to_double(const Conversion *how, Value value) {
  bool is_signed = how->from->kind == 's';
  if (how->to->bits == 64 && how->rounding == NEAREST_EVEN)
    return LLVMBuildCast(builder, is_signed ? LLVMSIToFP : LLVMUIToFP, value, F64, "");
  Value negative = is_signed ? compare_with(LLVMIntSLT, value, 0) : LLVMConstNull(I1);
  Value size = pick(negative, LLVMBuildNeg(builder, value, ""), value);
  Value spare =
      INTRINSIC("llvm.usub.sat", i64(64 - 53), INTRINSIC("llvm.ctlz", size, LLVMConstNull(I1)));
  Value kept = binary(LLVMLShr, size, spare);
  Value inexact = compare(LLVMIntNE, binary(LLVMShl, kept, spare), size);
  if (how->to->bits < 64)
    kept = binary(LLVMOr, kept, resize(inexact, 64, false));
  else if (how->rounding != TOWARD_ZERO)
    kept = binary(LLVMAdd, kept,
                  resize(binary(LLVMAnd, inexact,
                                how->rounding == DOWNWARD ? negative : complement(negative)),
                         64, false));
  Value real = binary(LLVMFMul, LLVMBuildUIToFP(builder, kept, F64, ""),
                      LLVMBuildUIToFP(builder, binary(LLVMShl, i64(1), spare), F64, ""));
  return pick(negative, LLVMBuildFNeg(builder, real, ""), real);
}

static Value to_real(const Conversion *how, Value value) {
  const PtxType *from = how->from;
  if (from->kind != 'f' && from->bits == 64) return long_to_double(how, value);
  if (from->kind != 'f')
    return LLVMBuildCast(builder, from->kind == 's' ? LLVMSIToFP : LLVMUIToFP, value, F64, "");
  Value real = decode_real(value, from);
  if (how->flushes && lane_bits(from) == 32) real = flush_subnormal(real, from);
  return how->integer_rounding < 0 ? real : round_to_integer(real, how->integer_rounding);
}

static Value real_to_integer(const Conversion *how, Value real) {
  Type type = int_type(how->to->bits);
  Value result = build_intrinsic(how->to->kind == 's' ? "llvm.fptosi.sat" : "llvm.fptoui.sat",
                                 VALUES(real), (Type[]){type, LLVMTypeOf(real)}, 2);
  if (how->to->bits < 64 && how->from->bits < 64) return result;
  return pick(is_nan(real), with(LLVMShl, like(result, 1), how->to->bits - 1), result);
}

/* A few conversions only move bits, and so keep a NaN's sign and payload. NULL for the others. */
static Value kept_nan(const Conversion *how, Value value) {
  const PtxType *to = how->to, *from = how->from;
  if (how->saturates || how->relu || from->kind != 'f' || to->bits == 64) return NULL;
  if (how->rounding == NEAREST_AWAY)
    return with(LLVMAnd, value, -(1 << (from->fraction_bits - to->fraction_bits)));
  if (from == ptx_type("bf16") && to == ptx_type("f32"))
    return with(LLVMShl, resize(value, 32, false), 16);
  if (from->bits < 64) return NULL;
  Value moved = with(LLVMAnd, with(LLVMLShr, value, from->fraction_bits - to->fraction_bits),
                     (1LL << (to->bits - 1)) - 1);
  Value quiet = with(LLVMOr, moved, ((2LL << to->exponent_bits) - 1) << (to->fraction_bits - 1));
  return resize(binary(LLVMOr, quiet, with(LLVMShl, with(LLVMLShr, value, 63), to->bits - 1)),
                to->bits, false);
}

static Value convert(const Conversion *how, Value value) {
  if (how->to->kind != 'f' && how->from->kind != 'f') return integer_to_integer(how, value);
  Value real = to_real(how, value);
  if (how->to->kind != 'f') return real_to_integer(how, real);
  Value bits = encode_real(limit_real(real, how->saturates, how->relu), how->to,
                           MAX(how->rounding, NEAREST_EVEN), how->stays_finite);
  Value nan = kept_nan(how, value);
  if (nan) bits = pick(is_nan(real), nan, bits);
  return how->flushes && lane_bits(how->to) == 32 ? flush_bits(bits, how->to) : bits;
}

void emit_cvt(Instruction *in) {
  Conversion how = {.to = type_at(in, 0), .from = type_at(in, 1)};
  how.rounding = take_one(in, "rn rz rm rp rna");
  how.integer_rounding = take_one(in, "rni rzi rmi rpi");
  how.flushes = take(in, "ftz");
  how.saturates = take(in, "sat");
  how.relu = take(in, "relu");
  how.stays_finite = take(in, "satfinite");
  if (how.to->kind != 'f' && how.from->kind == 'f' && how.integer_rounding < 0)
    ptx_fail(in, "needs one of .rni, .rzi, .rmi and .rpi");
  unsigned lanes = how.to->lanes, sources = in->statement->operand_count - 1;
  if (sources * how.from->lanes != lanes) ptx_fail(in, "is not supported with these operands");
  Value parts[2];
  for (unsigned lane = 0; lane < lanes; lane++) {
    /* Of two sources, the first gives the upper half. */
    Value whole = read_operand(in, operand_at(in, sources == 2 ? 2 - lane : 1), how.from);
    parts[lane] = convert(&how, part_of(whole, lane % how.from->lanes, lane_bits(how.from)));
  }
  set_result(in, join_parts(parts, lanes));
}

/* The third source, if any, moves up to make room. */
void emit_pack(Instruction *in) {
  need_one(in, "sat");
  unsigned bits = type_at(in, 0)->bits;
  if (bits > 16 || has_operand(in, 3) != (bits < 16))
    ptx_fail(in, "is not supported with these operands");
  Value packed = bits < 16 ? read_as(in, 3, "b32") : i32(0);
  for (unsigned at = 1; at <= 2; at++) {
    Value part = resize(saturate(read_as(in, at, "s32"), bits, is_signed(in)), bits, false);
    packed = binary(LLVMOr, with(LLVMShl, packed, bits), resize(part, 32, false));
  }
  set_result(in, packed);
}

/* PTX's floating-point formats. The narrow ones are computed with as floats or doubles. */
#include "compiler/ptx/emit.h"

enum { FLOAT_FRACTION = 23, FLOAT_BIAS = 127, DOUBLE_FRACTION = 52, DOUBLE_BIAS = 1023 };

static int bias_of(const PtxType *type) { return (1 << (type->exponent_bits - 1)) - 1; }
/* e4m3 uses its top exponent for numbers too, and has one NaN and no infinity. */
static bool has_infinity(const PtxType *type) { return type->exponent_bits != 4; }

static double power_of_two(int exponent) {
  uint64_t bits = (uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_FRACTION;
  double power;
  memcpy(&power, &bits, sizeof power);
  return power;
}

static double largest(const PtxType *type) {
  if (!has_infinity(type)) return 448;
  return (2 - power_of_two(-type->fraction_bits)) * power_of_two(bias_of(type));
}

static Value magnitude(Value real) { return INTRINSIC("llvm.fabs", real); }
static Value scaled(Value real, int exponent) {
  return exponent ? binary(LLVMFMul, real, real_like(real, power_of_two(exponent))) : real;
}

/* A narrow format's bits, lined up with a float's fraction, differ from its value by a power of
 * two; that holds for subnormals too. */
Value decode_real(Value bits, const PtxType *type) {
  unsigned width = lane_bits(type);
  if (width >= 32) return as_type(bits, width == 64 ? F64 : F32);
  Value wide = resize(bits, 32, false), body = with(LLVMAnd, wide, (1 << (width - 1)) - 1);
  Value lined_up = with(LLVMShl, body, FLOAT_FRACTION - type->fraction_bits);
  int first_special =
      has_infinity(type) ? ((1 << type->exponent_bits) - 1) << type->fraction_bits : 0x7f;
  Value size =
      pick(compare_with(LLVMIntUGE, body, first_special), with(LLVMOr, lined_up, 0x7f800000),
           as_bits(scaled(as_type(lined_up, F32), FLOAT_BIAS - bias_of(type))));
  return as_type(binary(LLVMOr, size, with(LLVMShl, with(LLVMLShr, wide, width - 1), 31)), F32);
}

Value round_to_integer(Value real, Rounding rounding) {
  static const char *const names[] = {"llvm.rint", "llvm.trunc", "llvm.floor", "llvm.ceil",
                                      "llvm.round"};
  return INTRINSIC(names[rounding], real);
}

/* Gives the double that the format holds for `real`. */
static Value round_to_format(Value real, const PtxType *type, Rounding rounding,
                             bool stays_finite) {
  Value exponent = with(LLVMAnd, with(LLVMLShr, as_bits(real), DOUBLE_FRACTION), 0x7ff);
  exponent = INTRINSIC("llvm.umax", exponent, i64(DOUBLE_BIAS + 1 - bias_of(type)));
  Value unit =
      as_type(with(LLVMShl, with(LLVMSub, exponent, type->fraction_bits), DOUBLE_FRACTION), F64);
  /* Dividing a tiny double by the unit only makes it larger, so nothing is lost. */
  Value rounded = binary(LLVMFMul, round_to_integer(binary(LLVMFDiv, real, unit), rounding), unit);
  Value most = real_like(real, largest(type)), infinity = real_like(real, __builtin_inf());
  Value negative = compare_reals(LLVMRealOLT, real, real_like(real, 0));
  Value stops = rounding == UPWARD     ? negative
                : rounding == DOWNWARD ? complement(negative)
                                       : LLVMConstInt(I1, rounding == TOWARD_ZERO, false);
  stops = binary(LLVMAnd, stops, compare_reals(LLVMRealOLT, magnitude(real), infinity));
  Value beyond =
      INTRINSIC("llvm.copysign", stays_finite ? most : pick(stops, most, infinity), real);
  return pick(compare_reals(LLVMRealOGT, magnitude(rounded), most), beyond, rounded);
}

static Value pack_narrow(Value real, const PtxType *type) {
  unsigned width = lane_bits(type);
  Value body = with(LLVMLShr, as_bits(scaled(magnitude(real), bias_of(type) - FLOAT_BIAS)),
                    FLOAT_FRACTION - type->fraction_bits);
  Value sign = with(LLVMShl, with(LLVMLShr, as_bits(real), 31), width - 1);
  return resize(binary(LLVMOr, with(LLVMAnd, body, (1 << (width - 1)) - 1), sign), width, false);
}

Value encode_real(Value real, const PtxType *type, Rounding rounding, bool stays_finite) {
  unsigned width = lane_bits(type);
  if (width == 64) return as_bits(LLVMBuildFPCast(builder, real, F64, ""));
  bool is_plain =
      type->fraction_bits == FLOAT_FRACTION && (rounding == NEAREST_EVEN || width_of(real) == 32);
  Value held = is_plain ? real
                        : round_to_format(LLVMBuildFPCast(builder, real, F64, ""), type, rounding,
                                          stays_finite);
  held = LLVMBuildFPCast(builder, held, F32, "");
  Value bits = width == 32 ? as_bits(held) : pack_narrow(held, type);
  /* A GPU has one NaN in each of these formats. */
  unsigned unused = width - 1 - type->exponent_bits - type->fraction_bits;
  return pick(is_nan(real), like(bits, (INT32_MAX >> (32 - width + unused)) << unused), bits);
}

Value flush_subnormal(Value real, const PtxType *type) {
  Value least = real_like(real, power_of_two(1 - bias_of(type)));
  return pick(compare_reals(LLVMRealOLT, magnitude(real), least),
              INTRINSIC("llvm.copysign", real_like(real, 0), real), real);
}

Value flush_bits(Value bits, const PtxType *type) {
  Value sign = with(LLVMShl, like(bits, 1), width_of(bits) - 1);
  Value least = with(LLVMShl, like(bits, 1), width_of(bits) - 1 - type->exponent_bits);
  return pick(compare(LLVMIntULT, binary(LLVMAnd, bits, complement(sign)), least),
              binary(LLVMAnd, bits, sign), bits);
}

Value limit_real(Value real, bool to_unit, bool to_positive) {
  Value zero = real_like(real, 0), one = real_like(real, 1);
  if (to_unit) real = pick(compare_reals(LLVMRealOGT, real, one), one, real);
  if (!to_unit && !to_positive) return real;
  return pick(compare_reals(to_unit ? LLVMRealULE : LLVMRealOLE, real, zero), zero, real);
}

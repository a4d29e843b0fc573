/* values.h: short forms for building arithmetic at the builder's position. */
#ifndef CUEMU_IR_VALUES_H
#define CUEMU_IR_VALUES_H
#include "compiler/ir/ir.h"

#define F32 LLVMFloatTypeInContext(context)
#define F64 LLVMDoubleTypeInContext(context)

static inline Type int_type(unsigned bits) { return LLVMIntTypeInContext(context, bits); }
static inline unsigned width_of(Value value) {
  return (unsigned)LLVMSizeOfTypeInBits(layout, LLVMTypeOf(value));
}
/* A constant of the same type as `model`. */
static inline Value like(Value model, int64_t number) {
  return LLVMConstInt(LLVMTypeOf(model), (uint64_t)number, true);
}
static inline Value real_like(Value model, double number) {
  return LLVMConstReal(LLVMTypeOf(model), number);
}

static inline Value binary(LLVMOpcode opcode, Value a, Value b) {
  return LLVMBuildBinOp(builder, opcode, a, b, "");
}
static inline Value with(LLVMOpcode opcode, Value a, int64_t b) {
  return binary(opcode, a, like(a, b));
}
static inline Value complement(Value a) { return LLVMBuildNot(builder, a, ""); }
static inline Value compare(LLVMIntPredicate how, Value a, Value b) {
  return LLVMBuildICmp(builder, how, a, b, "");
}
static inline Value compare_with(LLVMIntPredicate how, Value a, int64_t b) {
  return compare(how, a, like(a, b));
}
static inline Value compare_reals(LLVMRealPredicate how, Value a, Value b) {
  return LLVMBuildFCmp(builder, how, a, b, "");
}
static inline Value is_nan(Value a) { return compare_reals(LLVMRealUNO, a, a); }
static inline Value pick(Value condition, Value yes, Value no) {
  return LLVMBuildSelect(builder, condition, yes, no, "");
}
static inline Value resize(Value a, unsigned bits, bool is_signed) {
  return LLVMBuildIntCast2(builder, a, int_type(bits), is_signed, "");
}
/* An intrinsic that is overloaded on the type of its first argument. */
static inline Value intrinsic(const char *name, Value *arguments, unsigned count) {
  return build_intrinsic(name, arguments, count, (Type[]){LLVMTypeOf(*arguments)}, 1);
}
#define INTRINSIC(name, ...) intrinsic(name, VALUES(__VA_ARGS__))

static inline Value as_bits(Value a) {
  if (is_pointer(a)) return LLVMBuildPtrToInt(builder, a, I64, "");
  return LLVMBuildBitCast(builder, a, int_type(width_of(a)), "");
}
/* The same bits, cut or padded with zeros to fit. */
static inline Value as_type(Value a, Type type) {
  if (LLVMTypeOf(a) == type) return a;
  Value bits = resize(as_bits(a), (unsigned)LLVMSizeOfTypeInBits(layout, type), false);
  if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
    return LLVMBuildIntToPtr(builder, bits, type, "");
  return LLVMBuildBitCast(builder, bits, type, "");
}
/* Part `at` of a value that is made of parts of `bits` each. */
static inline Value part_of(Value whole, unsigned at, unsigned bits) {
  return resize(at ? with(LLVMLShr, whole, (int64_t)at * bits) : whole, bits, false);
}
/* The first part takes the lowest bits. */
static inline Value join_parts(const Value *parts, unsigned count) {
  unsigned bits = width_of(*parts);
  Value whole = resize(as_bits(*parts), bits * count, false);
  for (unsigned at = 1; at < count; at++)
    whole =
        binary(LLVMOr, whole,
               with(LLVMShl, resize(as_bits(parts[at]), bits * count, false), (int64_t)at * bits));
  return whole;
}
/* Limits a signed value to what `bits` can hold. */
static inline Value saturate(Value wide, unsigned bits, bool is_signed) {
  Value most = LLVMConstInt(LLVMTypeOf(wide), UINT64_MAX >> (64 - bits + is_signed), false);
  return INTRINSIC("llvm.smax", INTRINSIC("llvm.smin", wide, most),
                   is_signed ? complement(most) : like(wide, 0));
}
/* A distance of the width or more shifts everything out. */
static inline Value shift(LLVMOpcode opcode, Value a, Value distance) {
  Value within = compare_with(LLVMIntULT, distance, width_of(a));
  Value result = binary(
      opcode, a, pick(within, resize(distance, width_of(a), false), like(a, width_of(a) - 1)));
  return opcode == LLVMAShr ? result : pick(within, result, like(a, 0));
}

#endif

/* PTX's integer arithmetic. */
#include "compiler/ir/guarded.h"
#include "compiler/ptx/emit.h"

static Value widened(Instruction *in, Value value) {
  return resize(value, 2 * width_of(value), is_signed(in));
}

/* The flag outlives its asm statement, since long additions are often written as several. After a
 * subtraction it is set if nothing was borrowed, as in the hardware. */
static Value carry_flag(Instruction *in) {
  if (!in->function->carry) in->function->carry = new_register(in->function, I1);
  return in->function->carry;
}

/* Handles .cc and .sat. */
static Value sum(Instruction *in, LLVMOpcode opcode, Value a, Value b, bool takes_carry) {
  unsigned bits = width_of(a);
  if (take(in, "sat"))
    return INTRINSIC(opcode == LLVMAdd ? "llvm.sadd.sat" : "llvm.ssub.sat", a, b);
  bool gives_carry = take(in, "cc");
  if (!gives_carry && !takes_carry) return binary(opcode, a, b);
  if (takes_carry && !in->function->carry)
    ptx_fail(in, "needs a carry, and no '.cc' comes before it in this function; if another "
                 "function sets it, mark both __forceinline__");
  Value carry = takes_carry ? LLVMBuildLoad2(builder, I1, carry_flag(in), "")
                            : LLVMConstInt(I1, opcode == LLVMSub, false);
  Value partial = binary(LLVMAdd, a, opcode == LLVMSub ? complement(b) : b);
  Value total = binary(LLVMAdd, partial, resize(carry, bits, false));
  if (gives_carry)
    assign(in, carry_flag(in),
           binary(LLVMOr, compare(LLVMIntULT, partial, a), compare(LLVMIntULT, total, partial)));
  return total;
}

void emit_add(Instruction *in) {
  set_result(in, sum(in, in->variant, source(in, 1), source(in, 2), false));
}

void emit_add_with_carry(Instruction *in) {
  set_result(in, sum(in, in->variant, source(in, 1), source(in, 2), true));
}

static void finish_product(Instruction *in, Value product, bool takes_carry) {
  if (has_operand(in, 3)) {
    g_autofree char *type = g_strdup_printf("b%u", width_of(product));
    product = sum(in, LLVMAdd, product, read_as(in, 3, type), takes_carry);
  }
  set_result(in, product);
}

static void multiply(Instruction *in, bool takes_carry) {
  enum { LOW, HIGH, WIDE };
  unsigned bits = type_at(in, 0)->bits;
  int part = need_one(in, bits < 64 ? "lo hi wide" : "lo hi");
  Value a = source(in, 1), b = source(in, 2);
  Value product =
      part == LOW ? binary(LLVMMul, a, b) : binary(LLVMMul, widened(in, a), widened(in, b));
  finish_product(in, part == HIGH ? part_of(product, 1, bits) : product, takes_carry);
}

void emit_multiply(Instruction *in) { multiply(in, false); }
void emit_multiply_with_carry(Instruction *in) { multiply(in, true); }

void emit_multiply24(Instruction *in) {
  Value a = resize(resize(source(in, 1), 24, false), 64, is_signed(in));
  Value b = resize(resize(source(in, 2), 24, false), 64, is_signed(in));
  Value product = with(LLVMLShr, binary(LLVMMul, a, b), need_one(in, "lo hi") ? 16 : 0);
  finish_product(in, resize(product, 32, false), false);
}

void emit_divide(Instruction *in) {
  LLVMOpcode opcode = !is_signed(in) ? in->variant : in->variant == LLVMUDiv ? LLVMSDiv : LLVMSRem;
  set_result(in, build_division(opcode, source(in, 1), source(in, 2)));
}

static Value extreme(Instruction *in, bool greatest, Value a, Value b) {
  static const char *const names[2][2] = {{"llvm.umin", "llvm.umax"}, {"llvm.smin", "llvm.smax"}};
  return INTRINSIC(names[is_signed(in)][greatest], a, b);
}

void emit_extreme(Instruction *in) {
  Value result = extreme(in, in->variant, source(in, 1), source(in, 2));
  set_result(in, take(in, "relu") ? extreme(in, true, result, like(result, 0)) : result);
}

/* The variant is that of emit_extreme, or LLVMAdd. */
void emit_on_pairs(Instruction *in) {
  bool relu = take(in, "relu");
  Value parts[2];
  for (unsigned lane = 0; lane < 2; lane++) {
    Value a = part_of(source(in, 1), lane, 16), b = part_of(source(in, 2), lane, 16);
    parts[lane] = in->variant == LLVMAdd ? binary(LLVMAdd, a, b) : extreme(in, in->variant, a, b);
    if (relu) parts[lane] = extreme(in, true, parts[lane], like(a, 0));
  }
  set_result(in, join_parts(parts, 2));
}

void emit_absolute(Instruction *in) {
  set_result(in, INTRINSIC("llvm.abs", source(in, 1), LLVMConstNull(I1)));
}

void emit_negate(Instruction *in) { set_result(in, LLVMBuildNeg(builder, source(in, 1), "")); }

void emit_sad(Instruction *in) {
  Value a = source(in, 1), b = source(in, 2);
  Value distance = binary(LLVMSub, extreme(in, true, a, b), extreme(in, false, a, b));
  set_result(in, binary(LLVMAdd, distance, source(in, 3)));
}

void emit_dot(Instruction *in) {
  unsigned count = in->variant, first = count == 2 ? 2 * need_one(in, "lo hi") : 0;
  Value a = read_as(in, 1, "b32"), b = read_as(in, 2, "b32"), total = read_as(in, 3, "b32");
  for (unsigned i = 0; i < count; i++)
    total = binary(LLVMAdd, total,
                   binary(LLVMMul, resize(part_of(a, i, 32 / count), 32, is_signed(in)),
                          resize(part_of(b, first + i, 8), 32, type_at(in, 1)->kind == 's')));
  set_result(in, total);
}

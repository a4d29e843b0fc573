/* PTX's logic, shifts and bit fields. */
#include "compiler/ptx/emit.h"

void emit_logic(Instruction *in) {
  set_result(in, binary(in->variant, source(in, 1), source(in, 2)));
}

void emit_not(Instruction *in) { set_result(in, complement(source(in, 1))); }

void emit_cnot(Instruction *in) { set_result(in, compare_with(LLVMIntEQ, source(in, 1), 0)); }

void emit_lop3(Instruction *in) {
  uint64_t table = immediate(in, 4);
  Value inputs[3] = {source(in, 3), source(in, 2), source(in, 1)}, result = like(*inputs, 0);
  for (unsigned row = 0; row < 8; row++) {
    if (!(table >> row & 1)) continue;
    Value term = like(result, -1);
    for (unsigned i = 0; i < 3; i++)
      term = binary(LLVMAnd, term, row >> i & 1 ? inputs[i] : complement(inputs[i]));
    result = binary(LLVMOr, result, term);
  }
  if (!has_operand(in, 5)) {
    set_result(in, result);
    return;
  }
  LLVMOpcode joiner = need_one(in, "and or") ? LLVMOr : LLVMAnd;
  set_results(in, result,
              binary(joiner, compare_with(LLVMIntNE, result, 0), read_as(in, 5, "pred")));
}

void emit_shift(Instruction *in) {
  set_result(in,
             shift(is_signed(in) ? LLVMAShr : in->variant, source(in, 1), read_as(in, 2, "u32")));
}

/* A distance of up to 32, as .clamp or .wrap makes it. */
static Value limited(bool wraps, Value distance) {
  return wraps ? with(LLVMAnd, distance, 31) : INTRINSIC("llvm.umin", distance, i32(32));
}

void emit_funnel(Instruction *in) {
  bool left = need_one(in, "r l");
  Value both = join_parts(VALUES(read_as(in, 1, "b32"), read_as(in, 2, "b32")));
  Value distance = limited(need_one(in, "clamp wrap"), read_as(in, 3, "u32"));
  set_result(in, part_of(shift(left ? LLVMShl : LLVMLShr, both, distance), left, 32));
}

static Value leading_zeros(Value value) {
  return resize(INTRINSIC("llvm.ctlz", value, LLVMConstNull(I1)), 32, false);
}

void emit_popc(Instruction *in) { set_result(in, INTRINSIC("llvm.ctpop", source(in, 1))); }
void emit_clz(Instruction *in) { set_result(in, leading_zeros(source(in, 1))); }
void emit_brev(Instruction *in) { set_result(in, INTRINSIC("llvm.bitreverse", source(in, 1))); }

void emit_bfind(Instruction *in) {
  Value a = source(in, 1);
  if (is_signed(in)) a = binary(LLVMXor, a, with(LLVMAShr, a, width_of(a) - 1));
  Value zeros = leading_zeros(a);
  Value found = take(in, "shiftamt") ? zeros : binary(LLVMSub, i32(width_of(a) - 1), zeros);
  set_result(in, pick(compare_with(LLVMIntEQ, a, 0), i32(UINT32_MAX), found));
}

static Value low_ones(Value model, Value count) {
  return complement(shift(LLVMShl, like(model, -1), count));
}

/* The hardware reads one byte of a position or a length, but only for 32-bit fields. */
static Value field_operand(Instruction *in, unsigned at) {
  Value value = read_as(in, at, "u32");
  return type_at(in, 0)->bits == 32 ? with(LLVMAnd, value, 0xff) : value;
}

static Value low_field(Value value, Value length, bool is_signed) {
  Value mask = low_ones(value, length), field = binary(LLVMAnd, value, mask);
  if (!is_signed) return field;
  Value top = binary(LLVMXor, mask, with(LLVMLShr, mask, 1));
  return binary(LLVMSub, binary(LLVMXor, field, top), top);
}

void emit_bfe(Instruction *in) {
  Value moved = shift(is_signed(in) ? LLVMAShr : LLVMLShr, source(in, 1), field_operand(in, 2));
  set_result(in, low_field(moved, field_operand(in, 3), is_signed(in)));
}

void emit_bfi(Instruction *in) {
  Value field = source(in, 1), position = field_operand(in, 3);
  Value mask = shift(LLVMShl, low_ones(field, field_operand(in, 4)), position);
  set_result(in, binary(LLVMOr, binary(LLVMAnd, shift(LLVMShl, field, position), mask),
                        binary(LLVMAnd, source(in, 2), complement(mask))));
}

void emit_bmsk(Instruction *in) {
  bool wraps = need_one(in, "clamp wrap");
  Value ones = low_ones(i32(0), limited(wraps, read_as(in, 2, "u32")));
  set_result(in, shift(LLVMShl, ones, limited(wraps, read_as(in, 1, "u32"))));
}

void emit_szext(Instruction *in) {
  Value length = limited(need_one(in, "clamp wrap"), read_as(in, 2, "u32"));
  set_result(in, low_field(source(in, 1), length, is_signed(in)));
}

void emit_prmt(Instruction *in) {
  /* For each mode, the four selectors that the two low bits of the last operand choose from. */
  static const uint64_t modes[] = {0x6543543243213210, 0x0123701267015670, 0x3333222211110000,
                                   0x3333322232113210, 0x3210221011100000, 0x3232101032321010};
  int mode = take_one(in, "f4e b4e rc8 ecl ecr rc16");
  Value bytes = join_parts(VALUES(read_as(in, 1, "b32"), read_as(in, 2, "b32")));
  Value selector = read_as(in, 3, "u64"), picked[4];
  if (mode >= 0)
    selector = binary(LLVMLShr, i64(modes[mode]), with(LLVMMul, with(LLVMAnd, selector, 3), 16));
  for (unsigned i = 0; i < 4; i++) {
    Value own = with(LLVMLShr, selector, 4 * (int64_t)i);
    Value byte = resize(binary(LLVMLShr, bytes, with(LLVMMul, with(LLVMAnd, own, 7), 8)), 8, false);
    picked[i] =
        pick(compare_with(LLVMIntNE, with(LLVMAnd, own, 8), 0), with(LLVMAShr, byte, 7), byte);
  }
  set_result(in, join_parts(picked, 4));
}

/* The wanted bit is the set one that has the right number of set bits between it and the base. */
void emit_fns(Instruction *in) {
  Value mask = source(in, 1), base = read_as(in, 2, "u32"), offset = read_as(in, 3, "s32");
  Value down = compare_with(LLVMIntSLT, offset, 0);
  Value wanted = INTRINSIC("llvm.abs", offset, LLVMConstNull(I1));
  Value ahead = pick(
      down, shift(LLVMLShr, INTRINSIC("llvm.bitreverse", mask), binary(LLVMSub, i32(31), base)),
      shift(LLVMLShr, mask, base));
  ahead = pick(compare_with(LLVMIntEQ, offset, 0), with(LLVMAnd, ahead, 1), ahead);
  wanted = INTRINSIC("llvm.umax", wanted, i32(1));
  Value distance = i32(0);
  for (unsigned step = 16; step; step /= 2) {
    Value further = with(LLVMAdd, distance, step);
    Value passed = binary(LLVMAnd, ahead, with(LLVMSub, binary(LLVMShl, i32(1), further), 1));
    distance =
        pick(compare(LLVMIntULT, INTRINSIC("llvm.ctpop", passed), wanted), further, distance);
  }
  Value found = pick(down, binary(LLVMSub, base, distance), binary(LLVMAdd, base, distance));
  set_result(in, pick(compare(LLVMIntULT, INTRINSIC("llvm.ctpop", ahead), wanted), like(found, -1),
                      found));
}

/* PTX's video instructions, on whole words or on their halves or bytes. They compute on 64 bits,
 * where nothing overflows. */
#include "compiler/ptx/emit.h"

static bool is_signed_at(const Instruction *in, unsigned at) {
  /* vset has no type for its result. */
  return type_at(in, at - (in->variant / 8 == VIDEO_SET))->kind == 's';
}

static PtxOperand bare(const Instruction *in, unsigned at) {
  PtxOperand operand = *operand_at(in, at);
  operand.selector = NULL;
  return operand;
}

static Value read_word(Instruction *in, unsigned at) {
  PtxOperand operand = bare(in, at);
  if (operand.negated) ptx_fail(in, "is not supported with a negated operand");
  return read_operand(in, &operand, ptx_type("b32"));
}

static void write_word(Instruction *in, Value value) {
  PtxOperand operand = bare(in, 0);
  write_operand(in, &operand, resize(value, 32, false), false);
}

/* The digits of an operand's selector, each below `limit`; NULL if it has none. */
static const char *digits_of(const Instruction *in, unsigned at, unsigned limit) {
  const char *selector = operand_at(in, at)->selector;
  for (const char *digit = selector; digit && *++digit;)
    if ((unsigned)(*digit - '0') >= limit) ptx_fail(in, "cannot select '.%s'", selector);
  if (selector && !selector[1]) ptx_fail(in, "cannot select '.%s'", selector);
  return selector ? selector + 1 : NULL;
}

typedef struct {
  unsigned bits, at;
} Part;

static Part selected_part(const Instruction *in, unsigned at) {
  const char *selector = operand_at(in, at)->selector;
  unsigned bits = !selector ? 32 : *selector == 'b' ? 8 : 16;
  return (Part){bits, selector ? *digits_of(in, at, 32 / bits) - '0' : 0};
}

static Value read_part(Instruction *in, unsigned at) {
  Part part = selected_part(in, at);
  return resize(part_of(read_word(in, at), part.at, part.bits), 64, is_signed_at(in, at));
}

typedef struct {
  int choice; /* of relation, or of how a distance is limited */
  bool saturates;
} Modes;

static Modes take_modes(Instruction *in) {
  int operation = in->variant / 8;
  int choice = operation == VIDEO_SET   ? need_one(in, "eq ne lt le gt ge")
               : operation >= VIDEO_SHL ? need_one(in, "clamp wrap")
                                        : 0;
  return (Modes){choice, take(in, "sat")};
}

static Value combine(Instruction *in, Modes modes, Value a, Value b) {
  static const LLVMIntPredicate relations[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntSLT,
                                               LLVMIntSLE, LLVMIntSGT, LLVMIntSGE};
  switch (in->variant / 8) {
  case VIDEO_ADD: return binary(LLVMAdd, a, b);
  case VIDEO_SUB: return binary(LLVMSub, a, b);
  case VIDEO_ABSDIFF: return INTRINSIC("llvm.abs", binary(LLVMSub, a, b), LLVMConstNull(I1));
  case VIDEO_MIN: return INTRINSIC("llvm.smin", a, b);
  case VIDEO_MAX: return INTRINSIC("llvm.smax", a, b);
  case VIDEO_SET: return resize(compare(relations[modes.choice], a, b), 64, false);
  case VIDEO_AVERAGE: {
    Value sum = binary(LLVMAdd, a, b);
    return with(LLVMAShr, binary(LLVMAdd, sum, resize(compare_with(LLVMIntSGE, sum, 0), 64, false)),
                1);
  }
  default:
    b = modes.choice ? with(LLVMAnd, b, 31) : INTRINSIC("llvm.umin", b, i64(32));
    return binary(in->variant / 8 == VIDEO_SHL ? LLVMShl : LLVMAShr, a, b);
  }
}

static Value merge(Value whole, Value value, Part part) {
  uint32_t mask = UINT32_MAX >> (32 - part.bits) << part.at * part.bits;
  Value moved = with(LLVMShl, resize(value, 32, false), (int64_t)part.at * part.bits);
  return binary(LLVMOr, binary(LLVMAnd, whole, i32(~mask)), binary(LLVMAnd, moved, i32(mask)));
}

static _Noreturn void refuse_oddity(const Instruction *in) {
  ptx_fail(in, "is not supported in this form, for which an H100 does not follow the PTX manual");
}

/* A GPU takes the fourth operand as signed, whatever the types. */
static void emit_scalar(Instruction *in, Modes modes) {
  static const char *const extremes[] = {"llvm.smin", "llvm.smax"};
  enum { NONE = -1, ADD = 2 };
  Part target = selected_part(in, 0);
  int second = take_one(in, "min max add");
  if ((target.bits == 16 && target.at) || (modes.saturates && has_operand(in, 3)) ||
      (second != NONE && second != ADD && !is_signed(in)))
    refuse_oddity(in);
  if (has_operand(in, 3) != (second != NONE || target.bits < 32))
    ptx_fail(in, "takes a fourth operand only with .add, .min, .max or a selector of its result");
  Value result = combine(in, modes, read_part(in, 1), read_part(in, 2));
  if (modes.saturates) result = saturate(result, 32, is_signed(in));
  Value other = has_operand(in, 3) ? read_word(in, 3) : NULL;
  if (second == ADD)
    result = binary(LLVMAdd, result, resize(other, 64, false));
  else if (second != NONE)
    result = INTRINSIC(extremes[second], resize(result, 32, false), other);
  else if (other)
    result = merge(other, result, target);
  write_word(in, result);
}

/* A selector lists, from the highest lane down, parts of both sources side by side. */
static Value read_lane(Instruction *in, unsigned at, unsigned lane, unsigned lanes) {
  const char *digits = digits_of(in, at, 2 * lanes);
  if (digits && strlen(digits) != lanes) ptx_fail(in, "needs %u digits in a selector", lanes);
  unsigned which = digits ? (unsigned)(digits[lanes - 1 - lane] - '0') : (at - 1) * lanes + lane;
  Value part = part_of(read_word(in, 1 + which / lanes), which % lanes, 32 / lanes);
  return resize(part, 64, is_signed_at(in, at));
}

void emit_video(Instruction *in) {
  unsigned lanes = in->variant % 8, bits = 32 / lanes;
  Modes modes = take_modes(in);
  if (lanes == 1) {
    emit_scalar(in, modes);
    return;
  }
  bool adds = take(in, "add");
  const char *written = digits_of(in, 0, lanes);
  Value total = adds || written ? read_word(in, 3) : i32(0);
  for (unsigned lane = 0; lane < lanes; lane++) {
    if (written && !strchr(written, '0' + (int)lane)) continue;
    Value result = combine(in, modes, read_lane(in, 1, lane, lanes), read_lane(in, 2, lane, lanes));
    if (modes.saturates) result = saturate(result, bits, is_signed(in));
    total = adds ? binary(LLVMAdd, total, resize(result, 32, false))
                 : merge(total, result, (Part){bits, lane});
  }
  write_word(in, total);
}

void emit_vmad(Instruction *in) {
  bool has_sign = is_signed_at(in, 1) || is_signed_at(in, 2);
  Value product =
      binary(LLVMMul, resize(read_part(in, 1), 128, true), resize(read_part(in, 2), 128, true));
  Value sum = binary(LLVMAdd, product, resize(read_word(in, 3), 128, true));
  sum = with(LLVMAdd, sum, take(in, "po"));
  int scale = take_one(in, "shr7 shr15");
  if (scale >= 0) sum = with(LLVMAShr, sum, scale ? 15 : 7);
  bool saturates = take(in, "sat");
  if (saturates && !has_sign) refuse_oddity(in);
  write_word(in, saturates ? saturate(sum, 32, true) : sum);
}

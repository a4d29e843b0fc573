/* PTX's video instructions, on whole words or on their halves or bytes, without selectors. */
#include "compiler/ptx/emit.h"

/* On 64 bits, where nothing overflows. */
static Value combine(Instruction *in, Value a, Value b) {
  switch (in->variant / 8) {
  case VIDEO_ADD: return binary(LLVMAdd, a, b);
  case VIDEO_SUB: return binary(LLVMSub, a, b);
  case VIDEO_ABSDIFF: return INTRINSIC("llvm.abs", binary(LLVMSub, a, b), LLVMConstNull(I1));
  case VIDEO_MIN: return INTRINSIC("llvm.smin", a, b);
  case VIDEO_MAX: return INTRINSIC("llvm.smax", a, b);
  case VIDEO_AVERAGE: {
    Value sum = binary(LLVMAdd, a, b);
    return with(LLVMAShr, binary(LLVMAdd, sum, resize(compare_with(LLVMIntSGE, sum, 0), 64, false)),
                1);
  }
  default:
    b = need_one(in, "clamp wrap") ? with(LLVMAnd, b, 31) : INTRINSIC("llvm.umin", b, i64(32));
    return binary(in->variant / 8 == VIDEO_SHL ? LLVMShl : LLVMAShr, a, b);
  }
}

void emit_video(Instruction *in) {
  unsigned lanes = in->variant % 8, bits = 32 / lanes;
  bool saturates = take(in, "sat"), adds = take(in, "add");
  if (lanes == 1 && adds != has_operand(in, 3))
    ptx_fail(in, "takes a fourth operand only with .add");
  Value a = read_as(in, 1, "b32"), b = read_as(in, 2, "b32"), parts[4];
  Value total = adds ? read_as(in, 3, "b32") : NULL;
  for (unsigned i = 0; i < lanes; i++) {
    Value result = combine(in, resize(part_of(a, i, bits), 64, type_at(in, 1)->kind == 's'),
                           resize(part_of(b, i, bits), 64, type_at(in, 2)->kind == 's'));
    if (saturates) result = saturate(result, bits, is_signed(in));
    if (adds) total = binary(LLVMAdd, total, resize(result, 32, false));
    parts[i] = resize(result, bits, false);
  }
  set_result(in, adds ? total : join_parts(parts, lanes));
}

/* The inliner folds a subscript whose operands have become constants, which loses its metadata. So
 * while it runs, each index goes through a call. */
#include "compiler/annotate/annotate.h"

#define HIDDEN "cuemu.index"

void hide_subscripts(Module module) {
  EACH_FUNCTION(function, module) {
    if (!has_function_attribute(function, "alwaysinline")) continue;
    EACH_INSTRUCTION(step, function) {
      if (!subscript_descriptor(step, &(unsigned){0}) || !is_subscript(step) ||
          LLVMTypeOf(operand(step, 2)) != I64)
        continue;
      build_before(step);
      LLVMSetOperand(step, 2, CALL(I64, HIDDEN, operand(step, 2)));
    }
  }
}

void reveal_subscripts(Module module) {
  Value hidden = LLVMGetNamedFunction(module, HIDDEN);
  if (!hidden) return;
  EACH_USE(use, hidden) {
    Value call = LLVMGetUser(use), index = operand(call, 0);
    Value step = LLVMGetFirstUse(call) ? LLVMGetUser(LLVMGetFirstUse(call)) : NULL;
    replace_instruction(call, index);
    if (!step || !LLVMIsAConstantInt(index) ||
        LLVMConstIntGetZExtValue(index) >= subscript_length(step))
      continue;
    if (LLVMIsNull(index))
      replace_instruction(step, operand(step, 0));
    else
      clear_metadata(step, SUBSCRIPT_METADATA);
  }
  LLVMDeleteFunction(hidden);
}

/* Inline assembly in device code. */
#include "compiler/lower/lower.h"

void lower_assembly(Program *program);

void lower_inline_assembly(Value call) {
  size_t length;
  const char *start = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
  g_autofree char *text = g_strstrip(g_strndup(start, length));
  if (*text || !is_kind(call, LLVMVoidTypeKind))
    fail_at(call, "inline PTX is not supported: %s", text);
  replace_instruction(call, NULL);
}

void lower_assembly(Program *program) {
  EACH_FUNCTION(function, program->module) {
    EACH_INSTRUCTION(call, function) {
      if (LLVMIsACallInst(call) && LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
        lower_inline_assembly(call);
    }
  }
}

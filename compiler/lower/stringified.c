/* The rewrite in compat/constant_operands.h also shows in the strings that macros such as assert
 * make of their arguments. This takes it out of them again. */
#include "compiler/compat/constant_operands.h"
#include "compiler/lower/lower.h"

/* The string keeps its size, and ends sooner. */
static void restore_string(Value global) {
  const char *text = string_of(global);
  if (!text || !strstr(text, BEFORE_DISTANCE)) return;
  size_t size = size_of(LLVMGlobalGetValueType(global));
  g_autoptr(GString) original = g_string_new(text);
  g_string_replace(original, BEFORE_DISTANCE, "", 0);
  while (original->len < size) g_string_append_c(original, 0);
  LLVMSetInitializer(global, LLVMConstStringInContext(context, original->str, size, true));
}

void restore_stringified_operands(Module module) {
  EACH_GLOBAL(global, module) restore_string(global);
}

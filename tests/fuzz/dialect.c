#include "compiler/compat/dialect.h"
#include <stdint.h>

static unsigned line_count(const GString *text) {
  unsigned count = 0;
  for (size_t i = 0; i < text->len; i++) count += text->str[i] == '\n';
  return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autoptr(GString) text = g_string_new_len((const char *)bytes, (gssize)size);
  g_autoptr(GPtrArray) includes = g_ptr_array_new_with_free_func(g_free);
  unsigned lines = line_count(text);
  dialect_rewrite(text, includes);
  g_assert(line_count(text) == lines);
  return 0;
}

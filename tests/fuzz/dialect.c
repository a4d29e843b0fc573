#include "base/cache/includes.h"
#include "compiler/compat/dialect.h"
#include <stdint.h>

static unsigned line_count(const GString *text) {
  unsigned count = 0;
  for (size_t i = 0; i < text->len; i++) count += text->str[i] == '\n';
  return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autoptr(GString) text = g_string_new_len((const char *)bytes, (gssize)size);
  g_array_unref(includes_in(text->str));
  unsigned lines = line_count(text);
  dialect_rewrite(text);
  g_assert(line_count(text) == lines);
  return 0;
}

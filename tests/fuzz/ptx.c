#include "compiler/ptx/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autofree char *source = g_strndup((const char *)bytes, size);
  ptx_text_free(ptx_parse(source));
  return 0;
}

#include "base/util.h"
#include <stdio.h>
#include <stdlib.h>

static void *or_fail(void *memory) {
  if (!memory) emu_fail("out of memory");
  return memory;
}

void *emu_alloc(size_t bytes) { return or_fail(calloc(1, larger(bytes, 1))); }

void *emu_resize(void *memory, size_t bytes) { return or_fail(realloc(memory, larger(bytes, 1))); }

char *emu_format_list(const char *format, va_list arguments) {
  char *text;
  return or_fail(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *emu_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = emu_format_list(format, arguments);
  va_end(arguments);
  return text;
}

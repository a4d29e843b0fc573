#include "compiler/fail.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void say(const char *level, const char *format, va_list arguments) {
  fprintf(stderr, "cuemu-nvcc: %s: ", level);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
}

void emu_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say("error", format, arguments);
  va_end(arguments);
  exit(EXIT_CUEMU_FAILURE);
}

void warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say("warning", format, arguments);
  va_end(arguments);
}

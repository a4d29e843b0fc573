/* A parser reports bad input to its caller, so giving up altogether is a finding. */
#include "base/util.h"
#include <stdio.h>
#include <stdlib.h>

void emu_fail(const char *format, ...) {
  fprintf(stderr, "emu_fail: %s\n", format);
  abort();
}

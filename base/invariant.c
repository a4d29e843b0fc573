#include "base/invariant.h"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

void invariant_fail(const char *condition, const char *file, int line) {
  fprintf(stderr, "cuemu: internal error: %s:%d: '%s' does not hold\n", file, line, condition);
  /* The usual handler would report the program's findings, whose exit status would hide this. */
  signal(SIGABRT, SIG_DFL);
  abort();
}

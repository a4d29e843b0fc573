/* fail.h: the compiler's own errors and warnings. */
#ifndef CUEMU_COMPILER_FAIL_H
#define CUEMU_COMPILER_FAIL_H
#include "base/util.h"

/* Exits with status 2. */
#define fail emu_fail
void warn(const char *format, ...) PRINTF_LIKE(1);

#endif

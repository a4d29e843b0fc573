/* invariant.h: conditions that only a bug in cuemu itself can break.
 *
 * They are tested in a build with -DCUEMU_ASSERTIONS=ON, and cost nothing otherwise. */
#ifndef CUEMU_BASE_INVARIANT_H
#define CUEMU_BASE_INVARIANT_H
#include <stdbool.h>

#ifdef CUEMU_ASSERTIONS
enum { HAS_ASSERTIONS = true };
#else
enum { HAS_ASSERTIONS = false };
#endif

#define INVARIANT(condition)                                                                       \
  (!HAS_ASSERTIONS || (condition) ? (void)0 : invariant_fail(#condition, __FILE__, __LINE__))

_Noreturn void invariant_fail(const char *condition, const char *file, int line);

#endif

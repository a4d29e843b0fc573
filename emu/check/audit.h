/* audit.h: holding a fast path against the plain rules, in a build with assertions. */
#ifndef CUEMU_CHECK_AUDIT_H
#define CUEMU_CHECK_AUDIT_H
#include "abi/abi.h"

/* Gives the value of `attempt`, which is true if a fast path has accepted and recorded an access.
 * The other arguments describe that access, as those of cuemu_rules_accept do. */
#ifdef CUEMU_ASSERTIONS
#define AUDITED(attempt, ...)                                                                      \
  __extension__({                                                                                  \
    bool rules_accept = cuemu_rules_accept(__VA_ARGS__), is_accepted = (attempt);                  \
    if (is_accepted) cuemu_assert_accepted(rules_accept, __VA_ARGS__);                             \
    is_accepted;                                                                                   \
  })
#else
#define AUDITED(attempt, ...) (attempt)
#endif

#endif

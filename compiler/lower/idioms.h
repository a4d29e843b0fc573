/* idioms.h: accesses that are part of a known way to synchronise. */
#ifndef CUEMU_IDIOMS_H
#define CUEMU_IDIOMS_H
#include "compiler/ir/ir.h"

/* Finds the loads and copies that read the expected value for a compare-and-swap of the same
 * address, as `old = *p` does before an atomicCAS loop. A stale value only makes the swap fail and
 * retry, so these count as atomic reads. */
void find_cas_loads(Value function, GPtrArray *cas_loads);
/* Adds to the set the volatile loads that may decide a branch, here or in a caller, and the
 * volatile stores to the same addresses. */
void find_flag_accesses(Value function, GHashTable *accesses);
bool has_fence(Value function);
/* Whether a call of __cuemu_atomic swaps in a constant, sets bits, or expects a constant. */
bool tests_and_sets(Value atomic);

#endif

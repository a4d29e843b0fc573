/* idioms.h: accesses that are part of a known way to synchronise. */
#ifndef CUEMU_IDIOMS_H
#define CUEMU_IDIOMS_H
#include "compiler/ir/ir.h"

/* Adds to `cas_loads` the loads and copies that give a compare-and-swap of the same address the
 * value to expect. A stale one only makes it fail, so they are as good as atomic. */
void find_cas_loads(Value function, GPtrArray *cas_loads);
/* Adds to the set the volatile loads that may decide a branch, here or in a caller, and the
 * volatile stores to the same addresses. */
void find_flag_accesses(Value function, GHashTable *accesses);
bool has_fence(Value function);

#endif

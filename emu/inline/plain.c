/* Atomics for code that runs without checks. */
#include "emu/inline/hooks.h"
#include "emu/memory/atomic_op.h"

/* `site` is 0 if the result is unused, since nobody can be spinning on it then. */
HOOK uint64_t hook_plain_atomic(char *address, uint64_t value, uint64_t expected, uint32_t how,
                                uint32_t site) {
  bool changed, shared = (uintptr_t)address - (uintptr_t)cuemu_now.shared < SHARED_WINDOW;
  uint64_t old = atomic_apply(address, value, expected, how, shared, &changed);
  if (site && !changed) cuemu_plain_polled(address, site);
  return old;
}

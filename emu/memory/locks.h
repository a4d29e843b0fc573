/* locks.h: locks that make a volatile or atomic access one step with its bookkeeping.
 *
 * Shared memory needs none, since only one worker can reach it. */
#ifndef CUEMU_MEMORY_LOCKS_H
#define CUEMU_MEMORY_LOCKS_H
#include "base/util.h"

/* Returns the lock, which it has taken. */
SpinLock *lock_address(const void *address);

static inline void unlock_address(SpinLock *lock) {
  if (lock) spin_unlock(lock);
}

#endif

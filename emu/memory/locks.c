#include "emu/memory/locks.h"

SpinLock *lock_address(const void *address) {
  static SpinLock locks[256];
  SpinLock *lock = &locks[(uintptr_t)address / 64 % COUNT_OF(locks)];
  spin_lock(lock);
  return lock;
}

/* access.h: the steps that every device access in the machine shares. */
#ifndef CUEMU_ACCESS_H
#define CUEMU_ACCESS_H
#include "base/util.h"
#include "emu/check/races/shadow.h"

/* Finds the object, and reports any fault. False if the access must not be carried out. */
bool access_resolve(Block *block, const char *address, const char *origin, uint64_t size,
                    uint32_t site, AccessKind kind, Object *object);

static inline Access access_by_thread(Block *block, const Object *object, const char *address,
                                      uint32_t size, uint32_t site, AccessKind kind) {
  Stamp stamp =
      block_stamp(block, current_thread()) | site | (kind >= ACCESS_ATOMIC_READ ? STAMP_ATOMIC : 0);
  return (Access){{&block->grid->task, block, current_thread()},
                  object,
                  address,
                  size,
                  kind,
                  stamp,
                  block_site(block, site),
                  false};
}

/* As cuemu_try_read, for an atomic that writes. */
bool access_try_update(const char *address, const char *origin, uint32_t size, uint32_t site);

/* Makes a volatile or atomic access one step with its bookkeeping. NULL for shared memory, which
 * only one worker can reach. */
SpinLock *access_lock_at(const void *address);
static inline SpinLock *access_lock(const Object *object, const void *address) {
  return object->kind == OBJECT_GLOBAL ? access_lock_at(address) : NULL;
}
static inline void access_unlock(SpinLock *lock) {
  if (lock) spin_unlock(lock);
}

#endif

/* weak_memory.h: reads that return an older value, as far as PTX's memory model allows.
 *
 * A read may return any remembered value of its location, unless a store that replaces that value
 * is visible to it. A store is visible if it, or a strong read that observed it, happens before the
 * read or comes before it in the order of sequentially consistent fences.
 *
 * This is stronger than PTX in four ways. A read never returns a store that has yet to run. The
 * store that ran last decides a location's final value. A read-modify-write finds the newest value,
 * whatever its scope. And the idioms that the checker only warns about work, as they do on GPUs.
 *
 * The executor has to show this module every access of the launch, or else call weak_forget. */
#ifndef CUEMU_EXECUTE_WEAK_WEAK_MEMORY_H
#define CUEMU_EXECUTE_WEAK_WEAK_MEMORY_H
#include "emu/check/races/access.h"

/* `bytes` holds what memory does. Returns true if it has put an older value there instead, which it
 * does only if `may_be_stale`. */
bool weak_read(const Access *access, char *bytes, bool may_be_stale);
/* Call these two before the checker hears of the store. The first is for a store that has yet to be
 * carried out, and returns false if memory has to stay as it is. The second is for an atomic that
 * has been applied. `is_update` tells that it has read `before` too. */
bool weak_write(const Access *access);
void weak_atomic_write(const Access *access, const char *before, bool is_update);
/* In place of check_fence. */
void weak_fence(unsigned scope, unsigned order);

/* All stores so far become visible to every thread. */
void weak_forget(void);
/* The same for the stores to these bytes. Memory that gets a new owner needs this, since nothing
 * orders its stores after those of the last owner. */
void weak_forget_range(const void *address, uint64_t size);

#endif

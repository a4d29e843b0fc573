/* copy_sources.h: global memory that an asynchronous copy has yet to read.
 *
 * Writes to global memory stay on their fast paths while copies are in flight. Instead, a copy
 * keeps a digest of its source, and compares it when it is waited for. Shadow memory then tells who
 * has changed the bytes. */
#ifndef CUEMU_CHECK_RACES_COPY_SOURCES_H
#define CUEMU_CHECK_RACES_COPY_SOURCES_H
#include "emu/check/races/access.h"
#include "emu/memory/arena.h"

/* NULL unless the bytes lie in an allocation that may be read. */
static inline Region *source_region(const char *source, uint64_t size) {
  Region *region = arena_contains(source) ? arena_entry(source) : NULL;
  uint64_t offset = region ? (uintptr_t)source - (uintptr_t)region->fast.base : 0;
  return region && offset < region->fast.open_bytes && size <= region->fast.open_bytes - offset
             ? region
             : NULL;
}

enum { SOURCE_DIGEST_BYTES = 16 };

/* Of up to that many bytes. */
static inline uint64_t source_digest(const char *source, uint32_t size) {
  uint32_t word;
  uint64_t halves[2] = {0};
  if (size == sizeof word) {
    __builtin_memcpy(&word, source, sizeof word);
    return word;
  }
  if (size == sizeof halves)
    __builtin_memcpy(halves, source, sizeof halves);
  else
    __builtin_memcpy(halves, source, size);
  return halves[0] + mix_bits(halves[1]);
}

/* The last write or atomic update of the byte by the actor's launch; 0 if there is none, or if
 * there are several that nothing orders. */
Stamp source_last_write(const Actor *actor, const Region *region, const char *address);
/* The bytes have changed since `copy` read them. Reports that, if the launch has changed them. */
void report_changed_source(const Actor *actor, const char *source, uint32_t size, Stamp copy);

#endif

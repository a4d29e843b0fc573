/* hazards.h: calls from compiled code about mistakes that do no harm on a CPU, and that a GPU or
 * its compiler punishes. */
#ifndef CUEMU_ABI_HAZARDS_H
#define CUEMU_ABI_HAZARDS_H
#include "abi/abi.h"

/* What a thread knows about one address that it reaches through a __restrict__ pointer: the site of
 * its last access there, or 0 if the compiler would have to read memory again, and these bits. */
enum {
  REUSE_SITE = CUEMU_MAX_SITES - 1,
  REUSE_SYNCHRONISED = CUEMU_MAX_SITES, /* other threads may have written since */
  REUSE_SKIPPED = 2 * CUEMU_MAX_SITES   /* the site is a store that this thread branched around */
};

static inline bool may_be_stale(uint32_t reuse, bool has_changed) {
  return (reuse & REUSE_SYNCHRONISED) && (reuse & REUSE_SITE) &&
         (has_changed || reuse & REUSE_SKIPPED);
}

/* A copy onto itself is allowed, since the assignment of a struct to itself becomes one. */
static inline bool copy_overlaps(const char *to, const char *from, uint64_t size) {
  uint64_t distance = (uintptr_t)to - (uintptr_t)from;
  return (distance < size || -distance < size) && distance;
}

/* The read at `site` may be served from the earlier access that `reuse` describes, and so miss what
 * `address` holds now. `name` is that of the __restrict__ pointer. Returns whether that is a fault.
 */
bool cuemu_stale_read(const char *address, const char *origin, uint32_t reuse, const char *name,
                      uint32_t site);
/* Whether this run plays a compiler that does serve the read at `site` from the earlier access. */
bool cuemu_keeps_value(uint32_t site);
/* A read through the read-only cache, of memory that this launch may have written. */
void cuemu_non_coherent_read(const char *address, const char *origin, uint32_t site);
/* A write whose pointer may have come from the name of a __constant__ variable. */
void cuemu_write_if_constant(const char *address, const char *origin, uint32_t site);
/* The source and the destination of a memcpy overlap. `site` is that of the write. */
void cuemu_copy_overlaps(const char *to, const char *origin, const char *from, uint64_t size,
                         uint32_t site);
/* Around a recursive call. A GPU needs at least `least` bytes of stack for the caller's frame, and
 * probably `likely` bytes. */
void cuemu_push_frame(uint32_t least, uint32_t likely, uint32_t site);
void cuemu_pop_frame(uint32_t least, uint32_t likely);

#endif

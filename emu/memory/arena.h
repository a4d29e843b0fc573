/* arena.h: device memory.
 *
 * Every allocation lies in one reserved range, alone in whole granules with a wide gap on either
 * side, so that an address finds its allocation even when it points somewhat outside. Its shadow
 * follows in the same granules, and costs nothing until it is touched. */
#ifndef CUEMU_ARENA_H
#define CUEMU_ARENA_H
#include "emu/memory/region.h"

/* NULL if the device's memory is used up. */
Region *arena_allocate(uint64_t size, MemoryKind kind, const CuemuSite *site);
/* The same for whole MAPPING_GRANULEs of device memory that nothing may access yet. */
Region *arena_reserve(uint64_t size, const CuemuSite *site);
/* The region stays known as freed for a while. */
void arena_free(Region *region, const CuemuSite *site);
/* NULL if part of the range is registered already. */
Region *arena_register(void *start, uint64_t size, const CuemuSite *site);

static inline bool arena_contains(const void *address) {
  return (uintptr_t)address - cuemu_arena.base < cuemu_arena.size;
}

/* Quickly false for most other memory of the host. */
bool arena_may_be_registered(const void *address);

/* For an address in the arena: as arena_find, but the device heap counts as one region. */
static inline Region *arena_entry(const void *address) {
  uint64_t granule = ((uintptr_t)address - cuemu_arena.base) >> ARENA_GRANULE_SHIFT;
  return (Region *)__atomic_load_n(&cuemu_arena.directory[granule], __ATOMIC_ACQUIRE);
}

/* The region that `address` is in or near, freed or not; else NULL. */
Region *arena_find(const void *address);
/* The live region that holds the byte at `address`; else NULL. */
Region *arena_find_live(const void *address);

/* Whether the address belongs to a __constant__ variable. */
bool arena_holds_constant(const void *address);

/* Visits the live regions in the order of their allocation. `visit` must not call into the arena.
 */
void arena_each_live(void (*visit)(Region *region, void *context), void *context);
uint64_t arena_capacity(void);
uint64_t arena_bytes_in_use(void);

#endif

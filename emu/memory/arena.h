/* arena.h: device memory.
 *
 * Every allocation lies in one reserved range, alone in whole granules with a wide gap on either
 * side, so that an address finds its allocation even when it points somewhat outside. Its shadow
 * follows in the same granules, and costs nothing until it is touched. */
#ifndef CUEMU_ARENA_H
#define CUEMU_ARENA_H
#include "abi/abi.h"
#include <stdatomic.h>

typedef enum {
  MEMORY_DEVICE,
  MEMORY_MANAGED,
  MEMORY_PINNED,
  MEMORY_REGISTERED, /* the program's own memory, outside the arena */
  MEMORY_HEAP,       /* from malloc in device code */
  MEMORY_SHARED,     /* a block's segment, outside the arena */
  MEMORY_CLUSTER     /* a segment that other blocks can reach; checked as global memory is */
} MemoryKind;

typedef struct Region {
  CuemuRegion fast;
  uint64_t size;
  MemoryKind kind;
  bool freed;
  bool irregular; /* some write stamp has a flag, which `initialised` cannot override */
  const CuemuVariable *variable;
  const CuemuSite *allocated_at, *freed_at;
  unsigned device, flags; /* for the runtime's use */

  Stamp *byte_writes, *byte_reads; /* for words whose bytes have different histories */
  uint64_t split_words;            /* in shared memory, no split word lies beyond */
  Taint *origins;                  /* by byte, where a write stamp is tainted */
  atomic_bool lacks_byte_shadow;   /* those three have no memory behind them yet */
  _Atomic(struct StampList *) lists;
  struct Region *(*find_part)(const char *address); /* the heap is a region of regions */
  struct Region *whole;                             /* of such a part */

  uint64_t first_granule, granules;
  struct Region *previous, *next;
} Region;

/* The bytes of shadow that a region of `size` bytes needs, and how they are laid out. */
uint64_t region_shadow_size(uint64_t size);
void region_set_shadow(Region *region, char *shadow);
void region_map_byte_shadow(Region *region);

/* Call this before the first use of a region's `byte_writes`, `byte_reads` or `origins`. */
static inline void region_need_byte_shadow(Region *region) {
  if (region->whole) region = region->whole;
  if (region->lacks_byte_shadow) region_map_byte_shadow(region);
}

/* NULL if the device's memory is used up. */
Region *arena_allocate(uint64_t size, MemoryKind kind, const CuemuSite *site);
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

static inline bool region_holds(const Region *region, const void *address, uint64_t size) {
  uint64_t offset = (uintptr_t)address - (uintptr_t)region->fast.base;
  return offset <= region->size && size <= region->size - offset;
}

static inline bool region_is_host_visible(const Region *region) {
  return region->kind == MEMORY_MANAGED || region->kind == MEMORY_PINNED ||
         region->kind == MEMORY_REGISTERED;
}

/* Visits the live regions in the order of their allocation. `visit` must not call into the arena.
 */
void arena_each_live(void (*visit)(Region *region, void *context), void *context);
uint64_t arena_capacity(void);
uint64_t arena_bytes_in_use(void);

#endif

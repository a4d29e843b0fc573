/* region.h: one allocation, variable or block of shared memory, and where its shadow lies. */
#ifndef CUEMU_MEMORY_REGION_H
#define CUEMU_MEMORY_REGION_H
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

enum { MAPPING_GRANULE = 2 << 20 };
typedef enum { RIGHTS_UNMAPPED, RIGHTS_NONE, RIGHTS_READ, RIGHTS_READ_WRITE } Rights;

/* A launch or a copy that has failed. It lasts to the end of the run. */
typedef struct FailedCall {
  const CuemuSite *site;
  const char *name, *reason;
  const char *help; /* or NULL */
} FailedCall;

typedef struct Region {
  CuemuRegion fast;
  uint64_t size;
  MemoryKind kind;
  atomic_bool freed; /* a worker changes it for stream-ordered memory, while the host looks on */
  bool is_read_only; /* a registered range that device code may not write */
  bool has_taints; /* some bytes hold copies of uninitialised values, whatever `initialised` says */
  const CuemuVariable *variable;
  const CuemuSite *allocated_at, *freed_at;
  uint32_t freed_by; /* the serial of the task, if a stream freed it; else 0 */
  /* These tell why some of it may have stayed unwritten. Either may be NULL. */
  const FailedCall *failed_call;       /* the last that was given it */
  const CuemuSite *refused_host_write; /* the first */
  unsigned device, flags;              /* for the runtime's use */

  uint8_t *rights; /* of a reservation of addresses: the Rights of each MAPPING_GRANULE */
  int closers;     /* how many launches keep its accesses from the fast paths */
  _Atomic(struct Claims *) claims; /* the checker's; one block from malloc, or NULL */

  Stamp *byte_writes, *byte_reads; /* for words whose bytes have different histories */
  uint64_t split_words;            /* in shared memory, no split word lies beyond */
  atomic_bool has_split_words;
  Taint *taints;                 /* by byte, where a write stamp is tainted */
  atomic_bool lacks_byte_shadow; /* those three have no memory behind them yet */
  _Atomic(struct StampList *) lists;
  struct Region *(*find_part)(const char *address); /* the heap is a region of regions */
  struct Region *whole;                             /* of such a part */

  atomic_uchar *_Atomic residence; /* see residence.h; NULL until a profiler needs it */

  uint64_t first_granule, granules;
  struct Region *previous, *next;
} Region;

/* The bytes of shadow that a region of `size` bytes needs, and how they are laid out. */
uint64_t region_shadow_size(uint64_t size);
/* The leading part of that shadow, which has the lines and the cells for whole words. */
uint64_t region_word_shadow_size(uint64_t size);
void region_set_shadow(Region *region, char *shadow);
void region_map_byte_shadow(Region *region);
/* Frees the lists that the region's cells point to. No access may be in progress. */
void region_drop_lists(Region *region);
/* The same, but for the lists that `keeps` accepts. That may also put a stamp in a list's place. */
void region_sift_lists(Region *region, bool (*keeps)(struct StampList *list));

/* Keeps the region's accesses from the fast paths, until as many calls of region_reopen. */
void region_close(Region *region);
void region_reopen(Region *region);
/* Sets how much of the region the fast paths may reach. Call it after changing `rights`. */
void region_update_open_bytes(Region *region);
/* `site` is where it was freed, or NULL. */
void region_set_freed(Region *region, bool is_freed, const CuemuSite *site);
/* The least rights of any byte of a range within the region. */
Rights region_rights(const Region *region, const char *start, uint64_t size);

/* Call this before the first use of a region's `byte_writes`, `byte_reads` or `taints`. */
static inline void region_need_byte_shadow(Region *region) {
  if (region->whole) region = region->whole;
  if (region->lacks_byte_shadow) region_map_byte_shadow(region);
}

static inline bool region_holds(const Region *region, const void *address, uint64_t size) {
  uint64_t offset = (uintptr_t)address - (uintptr_t)region->fast.base;
  return offset <= region->size && size <= region->size - offset;
}

static inline bool region_is_host_visible(const Region *region) {
  return region->kind == MEMORY_MANAGED || region->kind == MEMORY_PINNED ||
         region->kind == MEMORY_REGISTERED;
}

#endif

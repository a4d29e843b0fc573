/* cell.h: what a cell of shadow memory can hold besides a single stamp. See
 * emu/check/races/shadow.h. */
#ifndef CUEMU_CELL_H
#define CUEMU_CELL_H
#include "abi/abi.h"
#include <stdatomic.h>

/* In a word's write cell: each of its bytes has cells of its own. */
#define SPLIT (STAMP_LIST | STAMP_TAINTED)
#define LONG_AGO ((Stamp)1)

typedef struct StampList {
  struct StampList *next; /* in its region */
  Stamp *cell;
  Stamp *stamps;
  uint32_t count, capacity;
  uint32_t classes; /* a bit for each Class that it may hold */
} StampList;

/* Some region outside shared memory has a list. */
extern atomic_bool global_has_lists;

/* An allocation's cells for bytes follow those for words; see region_set_shadow. */
static inline Stamp *byte_writes_of(const CuemuRegion *region) {
  return region->writes + 2 * (region->reads - region->writes);
}
static inline Stamp *byte_reads_of(const CuemuRegion *region) {
  return region->writes + 6 * (region->reads - region->writes);
}

static inline Stamp peek(const Stamp *cell) { return __atomic_load_n(cell, __ATOMIC_RELAXED); }
static inline void poke(Stamp *cell, Stamp stamp) {
  __atomic_store_n(cell, stamp, __ATOMIC_RELAXED);
}
static inline StampList *as_list(Stamp cell) {
  return (cell & SPLIT) == STAMP_LIST ? (StampList *)(uintptr_t)(cell & ~STAMP_LIST) : NULL;
}

#endif

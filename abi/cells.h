/* cells.h: what a cell of shadow memory can hold besides a single stamp. See
 * emu/check/races/shadow.h. */
#ifndef CUEMU_CELLS_H
#define CUEMU_CELLS_H
#include "abi/abi.h"
#include "base/array.h"

/* In a word's write cell: each of its bytes has cells of its own. */
#define SPLIT (STAMP_LIST | STAMP_TAINTED)
/* In a write cell: written before anything that is still of interest. */
#define LONG_AGO ((Stamp)1)

typedef struct StampList {
  struct StampList *next; /* in its region */
  Stamp *cell;
  ARRAY_OF(Stamp) stamps;
  uint32_t classes; /* a bit for each AccessClass that it may hold */
} StampList;

/* An allocation's cells for bytes follow those for words; see region_set_shadow. */
static inline Stamp *byte_writes_of(const CuemuRegion *region) {
  return region->writes + 2 * (region->reads - region->writes);
}
static inline Stamp *byte_reads_of(const CuemuRegion *region) {
  return region->writes + 6 * (region->reads - region->writes);
}

static inline Stamp cell_load(const Stamp *cell) { return __atomic_load_n(cell, __ATOMIC_RELAXED); }
static inline void cell_store(Stamp *cell, Stamp stamp) {
  __atomic_store_n(cell, stamp, __ATOMIC_RELAXED);
}
static inline StampList *as_list(Stamp cell) {
  return (cell & SPLIT) == STAMP_LIST ? (StampList *)(uintptr_t)(cell & ~STAMP_LIST) : NULL;
}

#endif

/* shadow.h: the history of each byte of shared and global memory.
 *
 * A word has two cells. One holds its last plain write; the other holds the reads and atomics that
 * a later access may still race with. Nearly always one stamp stands for them all, and otherwise
 * the cell points to a list. A word whose bytes have different histories is split into four pairs
 * of cells. */
#ifndef CUEMU_SHADOW_H
#define CUEMU_SHADOW_H
#include "emu/check/order/order.h"
#include "emu/memory/object.h"

typedef struct {
  Actor actor;
  const Object *object;
  const char *address;
  uint32_t size; /* at most CUEMU_MAX_ACCESS */
  AccessKind kind;
  Stamp stamp;
  const CuemuSite *site;
  bool keeps_value; /* a write of what the memory holds already */
} Access;

/* Checks the access for races and records it. `taints` has one entry for every 4 bytes of the
 * access. A write takes them from there, or NULL for none. Any other access puts them there, with
 * TAINT_UNWRITTEN for bytes that nothing has written, and returns whether there are any. */
bool shadow_access(const Access *access, Taint *taints);
/* Counts the bytes of an atomic as written, with a value that has `taint`. */
void shadow_mark_written(const Access *access, Taint taint);
/* An atomic that has updated the never-written word at `address`, or 0. */
Stamp shadow_last_atomic(const Region *region, const char *address);

/* Gives each byte of the word at `offset` cells of its own, if it has none yet. */
void shadow_split(Region *region, uint64_t offset);
/* Forgets all split words of a segment. */
void shadow_join_words(Region *segment);
/* With `quiet`, nothing will write the region while the view is in use. */
CuemuView shadow_view(Region *region, bool quiet);

/* These go by whole words. */
bool shadow_is_unwritten_from(const Region *region, uint64_t offset);
bool shadow_is_written_at(const Region *region, uint64_t offset);

/* Frees the region's lists. For shared memory that also clears their cells. */
void shadow_drop_lists(Region *region);
/* All accesses so far are ordered before all to come. With `erase_ticks`, no stamp keeps its tick.
 */
void shadow_settle_all(bool erase_ticks);

/* race_report.c. `earlier_writes` tells which of the two cells it came from. */
void report_race(const Access *access, Stamp earlier, bool earlier_writes, Order order);
/* At the end of a launch: reports the races whose severity depended on what else it would do. */
void races_decide(const Task *launch);
const CuemuSite *stamp_source(const Actor *actor, Stamp stamp);

#endif

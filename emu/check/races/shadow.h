/* shadow.h: the history of each byte of shared and global memory.
 *
 * Each 4-byte word has two cells. The write cell holds its last plain write. The read cell holds
 * the reads and atomics that a later access may still race with. A word whose bytes have different
 * histories is split, and then each byte has two cells of its own.
 *
 * In global memory the cells come in lines, which abi/lines.h describes.
 *
 * The shadow of shared memory is not cleared between blocks. Stamps from before a block's first
 * tick count as "never written" instead. */
#ifndef CUEMU_CHECK_RACES_SHADOW_H
#define CUEMU_CHECK_RACES_SHADOW_H
#include "emu/check/races/access.h"
#include "emu/check/races/hold.h"

/* Checks the access for races and records it. `taints` has one entry for every 4 bytes of the
 * access. A write takes them from there, or NULL for none. Any other access puts them there, with
 * TAINT_UNWRITTEN for bytes that nothing has written, and returns whether there are any. */
bool shadow_access(const Access *access, Taint *taints);
/* The same for a caller that may hold a line. It is left with the last line of the access. */
bool shadow_access_holding(Hold *hold, const Access *access, Taint *taints);
/* Counts the bytes of an atomic as written, with a value that has `taint`. */
void shadow_set_written(const Access *access, Taint taint);
/* An atomic that has updated the never-written word at `address`, or 0. */
Stamp shadow_last_atomic(const Region *region, const char *address);
/* Gives each byte of the word at `offset` cells of its own, if it has none yet. The caller holds
 * its cells. */
void shadow_split(Region *region, uint64_t offset);

/* These two change nothing, and take no short cut. The first tells that the access has no race and
 * reads no uninitialised byte. The second, for shared memory only, tells that the shadow holds the
 * access or one that subsumes it. */
bool shadow_finds_nothing(Hold *hold, const Access *access);
bool shadow_remembers(const Access *access);

/* ---- shadow_upkeep.c: a region's shadow as a whole ---- */

/* Forgets all split words of a segment. */
void shadow_join_words(Region *segment);
/* Gives split words one cell again, which is four times as quick to check. Only for initialised
 * bytes that are overwritten while nothing else can reach them. */
void shadow_join_overwritten(Region *region, uint64_t offset, uint64_t size);
/* With `is_read_only`, nothing will write the region while the view is in use. */
CuemuView shadow_view(Region *region, bool is_read_only);
/* The taint of the byte of global memory at `*offset`, which is TAINT_UNWRITTEN if nothing has
 * written it. Moves `*offset` on to the next byte that may have another. */
Taint shadow_taint_at(const Region *region, uint64_t *offset);
/* While nothing runs: replaces each list by one stamp, which the fast paths can handle, where later
 * tasks lose no race by that. Returns whether any list is left. */
bool shadow_condense_history(void);
/* For when all accesses so far are ordered before all to come. With `erase_ticks`, no stamp keeps
 * its tick, so that the ticks can start over. */
void shadow_forget_history(bool erase_ticks);

#endif

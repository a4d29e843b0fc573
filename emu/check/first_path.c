/* The parts of the first fast path (emu/inline/checked.c) that are the same for every access. They
 * are compiled here once, rather than into each program. */
#include "abi/cells.h"
#include "abi/step_log.h"
#include "base/util.h"
#include "emu/check/order/ticks.h"
#include "emu/check/races/keeping.h"

#define INLINE __attribute__((always_inline)) static inline

enum { PREFETCHED_CELLS = 32 };

/* ---- The ends of an access that is not simply done ---- */

/* If this is false, the slow path has to tell the observers of the access. */
INLINE bool log_if_wanted(const char *address, uint32_t size, uint32_t site) {
  return !cuemu_now.step_log || step_log_access(cuemu_now.step_log, address, size, site);
}

const char *cuemu_read_slowly(const char *address, const char *origin, uint32_t size,
                              uint32_t site) {
  if (cuemu_try_read(address, origin, size, site) && log_if_wanted(address, size, site))
    return address;
  cuemu_read(address, origin, size, site);
  return cuemu_now.read.bytes;
}

char *cuemu_write_slowly(char *address, const char *origin, uint32_t size, Taint taint,
                         uint32_t site) {
  bool is_done =
      !taint && cuemu_try_write(address, origin, size, site) && log_if_wanted(address, size, site);
  return is_done ? address : cuemu_now.written.bytes;
}

const char *cuemu_log_read(const char *address, const char *origin, uint32_t size, uint32_t site) {
  if (step_log_access(cuemu_now.step_log, address, size, site)) return address;
  return cuemu_read_slowly(address, origin, size, site);
}

char *cuemu_log_write(char *address, const char *origin, uint32_t size, Taint taint,
                      uint32_t site) {
  (void)origin, (void)taint;
  return step_log_access(cuemu_now.step_log, address, size, site) ? address
                                                                  : cuemu_now.written.bytes;
}

void cuemu_log_outcome(uint32_t site) {
  if (site && !(cuemu_now.step_log && step_log_access(cuemu_now.step_log, NULL, 0, site)))
    cuemu_outcome(site);
}

/* ---- Global memory ---- */

typedef struct {
  Stamp *writes, *reads;
  uint32_t count; /* of cells of each kind */
  bool is_initialised;
  Stamp stamp, horizon;
} Touch;

INLINE bool is_own(Touch touch, Stamp stamp) { return (stamp ^ touch.stamp) < STAMP_ATOMIC; }

INLINE bool is_past(Touch touch, Stamp stamp) {
  return stamp < touch.horizon || is_own(touch, stamp);
}

/* Whether a read by another thread of this block since the last barrier subsumes ours, or one by a
 * block that has ended. See ChunkOwner. */
INLINE bool subsumes(Touch touch, Stamp read) {
  if (!((read ^ touch.stamp) & ~(STAMP_THREADS | (STAMP_ATOMIC - 1))) && cuemu_now.given_tag)
    return true;
  if (read & (STAMP_LIST | STAMP_ATOMIC)) return false;
  const ChunkOwner *owner = tick_owner(stamp_tick(read));
  return atomic_load_explicit(&owner->is_retired, memory_order_acquire) &&
         owner->task == cuemu_now.task;
}

/* Without `may_store`, this accepts only a read that the cells stand for already. */
INLINE bool note_reads(Touch touch, bool may_store) {
  for (uint32_t i = 0; i < touch.count; i++) {
    Stamp write = cell_load(touch.writes + i), read = cell_load(touch.reads + i);
    if (!is_past(touch, write) || (!touch.is_initialised && !write)) return false;
    if (read >= touch.horizon ? !is_own(touch, read) && !subsumes(touch, read) : !may_store)
      return false;
    if (read < touch.horizon) cell_store(touch.reads + i, touch.stamp);
  }
  return true;
}

INLINE bool note_writes(Touch touch) {
  for (uint32_t i = 0; i < touch.count; i++)
    if (!is_past(touch, cell_load(touch.writes + i)) || !is_past(touch, cell_load(touch.reads + i)))
      return false;
  for (uint32_t i = 0; i < touch.count; i++) cell_store(touch.writes + i, touch.stamp);
  return true;
}

/* False unless the access is of whole words in one line, or lies within one word that is split. */
INLINE bool find_cells(Touch *touch, const CuemuRegion *region, uint64_t offset, uint32_t size,
                       uint32_t site) {
  *touch = (Touch){
      region->writes + offset / 4,          region->reads + offset / 4, size / 4,
      offset + size <= region->initialised, cuemu_now.stamp | site,     cuemu_now.launch_start};
  if (!touch->horizon) return false;
  if (size % 4 == 0)
    return offset % 4 == 0 && (size == 4 || offset % LINE_BYTES + size <= LINE_BYTES);
  bool is_split = __atomic_load_n(touch->writes, __ATOMIC_ACQUIRE) == SPLIT;
  touch->writes = byte_writes_of(region) + offset;
  touch->reads = byte_reads_of(region) + offset;
  touch->count = size;
  return is_split && offset % 4 + size <= 4;
}

/* For a line that the worker does not keep yet. */
__attribute__((noinline)) static bool take_and_note(const CuemuRegion *region, uint64_t offset,
                                                    uint32_t size, uint32_t site, bool writes) {
  Touch touch;
  if (!find_cells(&touch, region, offset, size, site)) return false;
  CuemuLine *line = line_at(region, offset);
  Stamp latest = line_try_hold(line);
  if (latest == LINE_HELD) return false;
  if (line_is_kept(line)) line_reclaim(line);
  bool is_accepted = !line->used && (writes ? note_writes(touch) : note_reads(touch, true));
  if (is_accepted) keeper_begin(cuemu_now.keeper, line);
  line_release(line, larger(latest, touch.stamp));
  __builtin_prefetch(line + 1, 1);
  return is_accepted;
}

INLINE bool note(const CuemuRegion *region, uint64_t offset, uint32_t size, uint32_t site,
                 bool writes) {
  Keeper *keeper = cuemu_now.keeper;
  Touch touch;
  if (!find_cells(&touch, region, offset, size, site)) return false;
  /* Workers that read the same words must not have to take turns. */
  if (!writes && cell_load(touch.reads) >= touch.horizon && note_reads(touch, false)) return true;
  bool is_kept = keeper_enter(keeper, line_at(region, offset));
  bool is_accepted = is_kept && (writes ? note_writes(touch) : note_reads(touch, true));
  keeper_leave(keeper);
  /* A block that works on a tile gives the processor too many streams to follow by itself. */
  if (writes) {
    __builtin_prefetch(touch.writes + PREFETCHED_CELLS, 1);
    __builtin_prefetch(touch.reads + PREFETCHED_CELLS);
    __builtin_prefetch(region->base + offset + (size_t)4 * PREFETCHED_CELLS, 1);
  }
  return is_kept ? is_accepted : take_and_note(region, offset, size, site, writes);
}

/* Most accesses are of one word, and get functions of their own. */
bool cuemu_note_word_read(const CuemuRegion *region, uint64_t offset, uint32_t site) {
  return note(region, offset, 4, site, false);
}

bool cuemu_note_word_write(const CuemuRegion *region, uint64_t offset, uint32_t site) {
  return note(region, offset, 4, site, true);
}

bool cuemu_note_access(const CuemuRegion *region, uint64_t offset, uint32_t size, uint32_t site,
                       bool writes) {
  return writes ? note(region, offset, size, site, true) : note(region, offset, size, site, false);
}

/* The first fast path of the checks, which is inlined into device code, and the bookkeeping of
 * taints. It accepts an aligned access of whole words that no other thread has touched since the
 * last barrier. emu/check/races/race_rule.h has the rule that it must agree with.
 *
 * A read hook returns where to read from, and a write hook where to write to. That is the address
 * itself, or scratch memory if the slow path has to carry the access out. */
#include "abi/cells.h"
#include "emu/check/audit.h"
#include "emu/inline/hooks.h"
#include "emu/memory/atomic_op.h"

#define INLINE HOOK static inline

enum { PREFETCHED_CELLS = 32 };

/* The cells of one access: a pair for each word, or for each byte. */
typedef struct {
  Stamp *writes, *reads;
  uint32_t count;
} Cells;

INLINE bool is_own(Stamp stamp) {
  ASIDE;
  return (stamp ^ cuemu_now.stamp) < STAMP_ATOMIC;
}

INLINE bool fits(uint64_t offset, uint32_t size, uint32_t alignment, uint64_t limit) {
  if (RARELY(offset >= limit)) return false;
  if (RARELY(offset + size > limit)) return false;
  return USUALLY((offset & (alignment - 1)) == 0);
}

/* False unless the access is of whole words, or lies within one word that is split already. */
INLINE bool find_cells(Cells *cells, Cells words, Cells bytes, uint64_t offset, uint32_t size) {
  if (size % 4 == 0) {
    *cells = (Cells){(Stamp *)((char *)words.writes + 2 * offset),
                     (Stamp *)((char *)words.reads + 2 * offset), size / 4};
    return USUALLY(offset % 4 == 0);
  }
  *cells = (Cells){bytes.writes + offset, bytes.reads + offset, size};
  return USUALLY(offset % 4 + size <= 4) &&
         USUALLY(__atomic_load_n(words.writes + offset / 4, __ATOMIC_ACQUIRE) == SPLIT);
}

/* These end a hook. They have one call for both rare cases, which keeps each access's code short.
 */
INLINE const char *finish_read(bool is_accepted, const char *address, const char *origin,
                               uint32_t size, uint32_t site) {
  if (USUALLY(is_accepted) && USUALLY(!cuemu_now.step_log)) return address;
  return (is_accepted ? cuemu_log_read : cuemu_read_slowly)(address, origin, size, site);
}

INLINE char *finish_write(bool is_accepted, char *address, const char *origin, uint32_t size,
                          Taint taint, uint32_t site) {
  if (USUALLY(is_accepted) && USUALLY(!cuemu_now.step_log)) return address;
  return (is_accepted ? cuemu_log_write : cuemu_write_slowly)(address, origin, size, taint, site);
}

/* Stamps below `horizon` cannot race with this access. */
INLINE bool note_writes(Cells cells, Stamp horizon, uint32_t site) {
  for (uint32_t i = 0; i < cells.count; i++) {
    Stamp write = cell_load(cells.writes + i), read = cell_load(cells.reads + i);
    if (RARELY(write >= horizon) && RARELY(!is_own(write))) return false;
    if (!MOSTLY(read < horizon) && RARELY(!is_own(read))) return false;
  }
  Stamp stamp = cuemu_now.stamp | site;
  for (uint32_t i = 0; i < cells.count; i++) cell_store(cells.writes + i, stamp);
  return true;
}

/* ---- Shared memory. `array` is `limit` bytes long, and lies in `segment`. ---- */

INLINE bool find_shared_cells(Cells *cells, const char *array, uint64_t within, char *segment,
                              uint32_t size) {
  Cells words = {(Stamp *)(segment + SHARED_WRITES_AT), (Stamp *)(segment + SHARED_READS_AT), 0};
  Cells bytes = {(Stamp *)(segment + SHARED_BYTE_WRITES_AT),
                 (Stamp *)(segment + SHARED_BYTE_READS_AT), 0};
  return find_cells(cells, words, bytes, (uintptr_t)array - (uintptr_t)segment + within, size);
}

/* Tags are compared and set in the widest pieces that divide the access. */
INLINE uint32_t piece_of(uint32_t size) { return size % 8 ? size & -size : 8; }

INLINE bool has_tags(const char *address, uint32_t size, uint64_t tag) {
  uint64_t differences = 0;
  for (uint32_t at = 0; at < size; at += piece_of(size)) {
    uint64_t found = 0, wanted = 0;
    __builtin_memcpy(&found, address + SHARED_FILTER_AT + at, piece_of(size));
    __builtin_memcpy(&wanted, &tag, piece_of(size));
    differences |= found ^ wanted;
  }
  return !differences;
}

INLINE void set_tags(const char *address, uint32_t size, uint64_t tag) {
  for (uint32_t at = 0; at < size; at += piece_of(size))
    __builtin_memcpy((char *)address + SHARED_FILTER_AT + at, &tag, piece_of(size));
}

INLINE bool note_shared_reads(Cells cells, const char *address, uint32_t size, uint32_t site) {
  bool all_ordered = true;
  for (uint32_t i = 0; i < cells.count; i++) {
    Stamp write = cells.writes[i], read = cells.reads[i];
    if (RARELY(write - cuemu_now.block_start >= cuemu_now.ordered_span)) {
      if (RARELY(!is_own(write))) return false;
      all_ordered = false;
    }
    if (USUALLY(read < cuemu_now.epoch_start))
      cells.reads[i] = cuemu_now.stamp | site;
    else if (RARELY(!is_own(read)))
      return false;
  }
  if (USUALLY(all_ordered)) set_tags(address, size, cuemu_now.given_tag);
  return true;
}

INLINE bool try_read_shared(const char *address, const char *array, uint64_t limit, char *segment,
                            uint32_t size, uint32_t alignment, uint32_t site) {
  uint64_t within = (uintptr_t)address - (uintptr_t)array;
  Cells cells;
  if (!USUALLY(fits(within, size, alignment, limit))) return false;
  if (MOSTLY(has_tags(address, size, cuemu_now.tag))) return true;
  return find_shared_cells(&cells, array, within, segment, size) &&
         note_shared_reads(cells, address, size, site);
}

ACCESS_HOOK const char *hook_read_shared(const char *address, const char *array, uint64_t limit,
                                         char *segment, uint32_t size, uint32_t alignment,
                                         uint32_t site) {
  bool is_accepted = AUDITED(try_read_shared(address, array, limit, segment, size, alignment, site),
                             address, array, size, site, ACCESS_READ);
  return finish_read(is_accepted, address, array, size, site);
}

ACCESS_HOOK char *hook_write_shared(char *address, const char *array, uint64_t limit, char *segment,
                                    uint32_t size, uint32_t alignment, Taint taint, uint32_t site) {
  uint64_t within = (uintptr_t)address - (uintptr_t)array;
  Cells cells;
  bool is_accepted = AUDITED(USUALLY(!taint) && USUALLY(fits(within, size, alignment, limit)) &&
                                 find_shared_cells(&cells, array, within, segment, size) &&
                                 note_writes(cells, cuemu_now.epoch_start, site),
                             address, array, size, site, ACCESS_WRITE);
  if (is_accepted) set_tags(address, size, 0);
  return finish_write(is_accepted, address, array, size, taint, site);
}

/* For a relaxed update. */
HOOK uint64_t hook_atomic_shared(char *address, const char *array, uint64_t limit, uint64_t value,
                                 uint64_t expected, uint32_t how, bool is_used, Taint taint,
                                 uint32_t site) {
  uint64_t within = (uintptr_t)address - (uintptr_t)array;
  uint32_t size = CUEMU_ATOMIC_BYTES(how);
  if (RARELY(cuemu_now.tells_outcomes) ||
      RARELY(!AUDITED(!taint && fits(within, size, size, limit) &&
                          has_tags(address, size, cuemu_now.tag | IN_EACH_BYTE(FILTER_ATOMIC)),
                      address, array, size, site, ACCESS_ATOMIC_WRITE)))
    return cuemu_atomic(address, array, value, expected, how, CUEMU_RELAXED, taint, site);
  bool changed;
  uint64_t old = atomic_apply(address, value, expected, how, true, &changed);
  if (is_used && !changed) cuemu_plain_polled(address, site);
  if (is_used) cuemu_now.results[0] = 0;
  return old;
}

/* ---- Global memory ---- */

INLINE bool try_in(const CuemuRegion *region, const char *address, uint32_t size,
                   uint32_t alignment, uint32_t site, bool writes) {
  uint64_t offset = (uintptr_t)address - (uintptr_t)region->base;
  if (RARELY(!fits(offset, size, alignment, region->open_bytes))) return false;
  if (size != 4) return cuemu_note_access(region, offset, size, site, writes);
  return (writes ? cuemu_note_word_write : cuemu_note_word_read)(region, offset, site);
}

INLINE bool try_read_in(const CuemuRegion *region, const char *address, UNUSED const char *origin,
                        uint32_t size, uint32_t alignment, uint32_t site) {
  return AUDITED(try_in(region, address, size, alignment, site, false), address, origin, size, site,
                 ACCESS_READ);
}

INLINE const char *read_in(const CuemuRegion *region, const char *address, const char *origin,
                           uint32_t size, uint32_t alignment, uint32_t site) {
  return finish_read(try_read_in(region, address, origin, size, alignment, site), address, origin,
                     size, site);
}

INLINE char *write_in(const CuemuRegion *region, char *address, const char *origin, uint32_t size,
                      uint32_t alignment, Taint taint, uint32_t site) {
  bool is_accepted =
      AUDITED(USUALLY(!taint) && try_in(region, address, size, alignment, site, true), address,
              origin, size, site, ACCESS_WRITE);
  return finish_write(is_accepted, address, origin, size, taint, site);
}

/* For a view that the kernel writes too. */
ACCESS_HOOK const char *hook_read_view(const char *address, const char *origin, uint32_t view,
                                       uint32_t size, uint32_t alignment, uint32_t site) {
  return read_in(&cuemu_now.views[view].region, address, origin, size, alignment, site);
}

ACCESS_HOOK const char *hook_read_input(const char *address, const char *origin, uint32_t view,
                                        uint32_t size, uint32_t alignment, uint32_t site) {
  const CuemuView *input = &cuemu_now.views[view];
  uint64_t offset = (uintptr_t)address - (uintptr_t)input->region.base;
  bool is_accepted = AUDITED(MOSTLY(fits(offset, size, alignment, input->read_only_bytes)), address,
                             origin, size, site, ACCESS_READ);
  if (is_accepted)
    __builtin_prefetch(address + 4 * PREFETCHED_CELLS);
  else
    is_accepted = try_read_in(&input->region, address, origin, size, alignment, site);
  return finish_read(is_accepted, address, origin, size, site);
}

ACCESS_HOOK char *hook_write_view(char *address, const char *origin, uint32_t view, uint32_t size,
                                  uint32_t alignment, Taint taint, uint32_t site) {
  return write_in(&cuemu_now.views[view].region, address, origin, size, alignment, taint, site);
}

HOOK void hook_open_views(const CuemuViewTable *table) {
  if (RARELY(!cuemu_now.view_table)) cuemu_open_views(table);
}

/* ---- A pointer into any kind of memory ---- */

INLINE const CuemuRegion *region_for(const char *origin) {
  uintptr_t in_arena = (uintptr_t)origin - cuemu_arena.base;
  return USUALLY(in_arena < cuemu_arena.size)
             ? cuemu_arena.directory[in_arena >> ARENA_GRANULE_SHIFT]
             : NULL;
}

ACCESS_HOOK const char *hook_read(const char *address, const char *origin, uint32_t size,
                                  uint32_t alignment, uint32_t site) {
  const CuemuRegion *region = region_for(origin);
  if (RARELY(!region)) return cuemu_read_slowly(address, origin, size, site);
  return read_in(region, address, origin, size, alignment, site);
}

ACCESS_HOOK char *hook_write(char *address, const char *origin, uint32_t size, uint32_t alignment,
                             Taint taint, uint32_t site) {
  const CuemuRegion *region = region_for(origin);
  if (RARELY(!region)) return cuemu_write_slowly(address, origin, size, taint, site);
  return write_in(region, address, origin, size, alignment, taint, site);
}

/* The taint of one word of what a read hook's `source` holds. */
HOOK Taint hook_read_taint(const char *source, const char *address, uint32_t word) {
  return USUALLY(source == address) ? 0 : cuemu_now.read.taints[word];
}

HOOK void hook_written_taint(const char *target, const char *address, uint32_t word, Taint taint) {
  if (RARELY(target != address)) cuemu_now.written.taints[word] = taint;
}

HOOK void hook_finish_write(const char *target, char *address, const char *origin, uint32_t size,
                            uint32_t site) {
  if (RARELY(target != address)) cuemu_write(address, origin, size, site);
}

HOOK uint64_t hook_dynamic_size(void) { return cuemu_now.dynamic_size; }

/* ---- Branches ---- */

HOOK void hook_outcome(uint32_t site) {
  if (RARELY(cuemu_now.tells_outcomes)) cuemu_log_outcome(site);
}

/* ---- Local variables ---- */

HOOK bool hook_local_fits(uint64_t offset, uint64_t limit, uint32_t size, uint32_t alignment,
                          uint32_t site) {
  if (USUALLY(fits(offset, size, alignment, limit))) return true;
  cuemu_local_fault((int64_t)offset, size, site);
  return false;
}

HOOK CuemuScratch *hook_read_scratch(void) { return &cuemu_now.read; }
HOOK CuemuScratch *hook_written_scratch(void) { return &cuemu_now.written; }

HOOK CuemuLocal *hook_locals(void) { return cuemu_now.thread->locals; }
HOOK void hook_restore_locals(CuemuLocal *locals) { cuemu_now.thread->locals = locals; }

HOOK void hook_add_local(CuemuLocal *local, char *base, Taint *taints, uint32_t variable) {
  *local = (CuemuLocal){cuemu_now.thread->locals, base, taints, variable, NULL, 0};
  cuemu_now.thread->locals = local;
}

HOOK void hook_set_scope(CuemuLocal *local, const uint64_t *ended, uint64_t bit) {
  local->ended = ended;
  local->bit = bit;
}

/* ---- Taints of values ---- */

HOOK void hook_use(Taint taint, uint32_t use, uint32_t site) {
  if (RARELY(taint)) cuemu_taint_used(taint, use, site);
}

HOOK void hook_set_argument_taint(uint32_t at, Taint taint) { cuemu_now.arguments[at] = taint; }
HOOK Taint hook_argument_taint(uint32_t at) { return cuemu_now.arguments[at]; }
HOOK void hook_set_result_taint(uint32_t at, Taint taint) { cuemu_now.results[at] = taint; }
HOOK Taint hook_result_taint(uint32_t at) { return cuemu_now.results[at]; }

/* A pointer that is stored or passed on loses its origin. That matters only if it has left a shared
 * or local array, or has got as far as another allocation. `site` is 0 unless it is stored where
 * other threads may find it. */
HOOK void hook_escape(const char *pointer, const char *origin, uint32_t site) {
  if (pointer == origin) return;
  uintptr_t in_arena = (uintptr_t)origin - cuemu_arena.base;
  bool is_far = (((uintptr_t)pointer - cuemu_arena.base) ^ in_arena) >> ARENA_GRANULE_SHIFT &&
                region_for(pointer) != region_for(origin);
  if (in_arena >= cuemu_arena.size || RARELY(is_far) || RARELY(cuemu_now.thread->escaped_count))
    cuemu_pointer_escapes(pointer, origin, site);
}

HOOK void hook_escape_array(const char *pointer, const char *array, uint64_t limit) {
  if (RARELY((uintptr_t)pointer - (uintptr_t)array > limit))
    cuemu_pointer_escapes(pointer, array, 0);
}

/* The second fast path, for what the inline one turns down: accesses of any size, through any
 * pointer, whose cells hold single stamps and show no race. It reports nothing.
 * What it records before it gives up does no harm, since the slow path would record it too. */
#include "abi/cells.h"
#include "emu/check/audit.h"
#include "emu/check/races/overwrites.h"
#include "emu/check/races/race_rule.h"
#include "emu/check/races/shadow.h"
#include "emu/check/state.h"
#include "emu/memory/arena.h"
#include <string.h>

#define INLINE __attribute__((always_inline)) static inline

typedef struct {
  CheckedBlock *block;
  Region *region;
  uint64_t offset;
  Stamp stamp;
  Stamp oldest_write; /* below this, a write stamp means "never written" */
  Stamp horizon;
  Hold hold;
  bool is_shared;
  bool may_be_filtered; /* until the next barrier, any thread may repeat the access unchecked */
} Attempt;

INLINE bool is_in_shared_array(CheckedBlock *block, const char *address, const char *origin,
                               uint32_t size, uint32_t site) {
  if ((uintptr_t)origin - (uintptr_t)cuemu_now.shared >= SHARED_WINDOW) return false;
  Span *recent = &block->recent_arrays[site % RECENT_ARRAYS];
  if ((uintptr_t)origin - (uintptr_t)recent->start >= recent->size ||
      cuemu_now.thread->escaped_count) {
    Object object;
    object_locate(block, origin, site, &object);
    if (object.kind != OBJECT_SHARED) return false;
    *recent = (Span){object.base, object.size};
  }
  uint64_t offset = (uintptr_t)address - (uintptr_t)recent->start;
  return offset < recent->size && offset + size <= recent->size;
}

INLINE bool begin(Attempt *attempt, const char *address, const char *origin, uint32_t size,
                  uint32_t site) {
  CheckedBlock *block = cuemu_now.checked;
  if (block->slow_path_only || !is_aligned(site_in(block, site), address)) return false;
  *attempt =
      (Attempt){block, .stamp = cuemu_now.stamp | site, .is_shared = !arena_contains(origin)};
  if (attempt->is_shared) {
    attempt->region = block->launch.segment;
    attempt->offset = (uintptr_t)address - (uintptr_t)cuemu_now.shared;
    attempt->oldest_write = cuemu_now.block_start;
    attempt->horizon = cuemu_now.epoch_start;
    attempt->may_be_filtered = true;
    return is_in_shared_array(block, address, origin, size, site);
  }
  attempt->region = arena_entry(origin);
  if (!attempt->region) return false;
  const CuemuRegion *region = &attempt->region->fast;
  attempt->offset = (uintptr_t)address - (uintptr_t)region->base;
  attempt->oldest_write =
      attempt->offset + size > __atomic_load_n(&region->initialised, __ATOMIC_RELAXED);
  attempt->horizon = cuemu_now.launch_start;
  return attempt->offset < region->open_bytes && attempt->offset + size <= region->open_bytes;
}

static bool is_ordered_by_rule(CheckedBlock *block, Stamp earlier) {
  Actor actor = running_actor(block);
  return !(earlier & SPLIT) && order_of(&actor, earlier) == ORDERED &&
         !(actor.task->is_interleaved && stamp_is_interleaved(&actor, earlier));
}

static bool subsumes(CheckedBlock *block, Stamp earlier) {
  Actor actor = running_actor(block);
  return order_subsumes(&actor, earlier);
}

INLINE bool is_own(const Attempt *attempt, Stamp earlier) {
  return (earlier ^ attempt->stamp) < STAMP_ATOMIC;
}

INLINE bool is_ordered(const Attempt *attempt, Stamp earlier) {
  return earlier < attempt->horizon || is_own(attempt, earlier) ||
         is_ordered_by_rule(attempt->block, earlier);
}

/* Whether a stamp of the running launch is a plain read, or an atomic update whose scope includes
 * every thread that can reach the memory, and is that of the attempt. This path handles no other
 * atomics. */
INLINE bool has_common_class(const Attempt *attempt, Stamp earlier) {
  if (!(earlier & STAMP_ATOMIC)) return true;
  const CuemuSite *site = site_in(attempt->block, stamp_site(earlier));
  return site->access == ACCESS_ATOMIC_WRITE &&
         (attempt->is_shared ||
          (site->scope >= CUEMU_SCOPE_DEVICE &&
           site->scope == site_in(attempt->block, stamp_site(attempt->stamp))->scope));
}

/* Atomics on shared memory never conflict. So a thread that repeats the last of a list of them
 * only has to move its tick. */
static bool repeat_in_list(Attempt *attempt, StampList *list) {
  if (!attempt->is_shared || !list->stamps.count || list->classes & 1U << PLAIN_READ) return false;
  Stamp *last = &list->stamps.items[list->stamps.count - 1];
  if (*last < attempt->horizon || (*last ^ attempt->stamp) & ~tick_stamp(TICK_LIMIT - 1))
    return false;
  *last = attempt->stamp;
  attempt->may_be_filtered = false;
  return true;
}

/* For a plain read or such an atomic update, which both go in the read cell. Without `may_store`,
 * it accepts only an access that the cell stands for already. */
INLINE bool note_read(Attempt *attempt, Stamp write, Stamp *cell, bool may_store) {
  if (write < attempt->oldest_write || !is_ordered(attempt, write)) return false;
  attempt->may_be_filtered &= write < attempt->horizon;
  Stamp read = cell_load(cell);
  if (read >= attempt->horizon) {
    if (attempt->stamp & STAMP_ATOMIC && as_list(read))
      return repeat_in_list(attempt, as_list(read));
    if ((read ^ attempt->stamp) & (STAMP_ATOMIC | STAMP_LIST)) return false;
    bool own = is_own(attempt, read);
    if (own || subsumes(attempt->block, read)) {
      attempt->may_be_filtered &= !own || attempt->block->is_sequential;
      return has_common_class(attempt, read);
    }
    if (read & STAMP_ATOMIC || !is_ordered_by_rule(attempt->block, read)) return false;
  }
  if (!may_store) return false;
  cell_store(cell, attempt->stamp);
  attempt->may_be_filtered &= attempt->block->is_sequential;
  return true;
}

INLINE bool note(Attempt *attempt, Stamp *write, Stamp *read, bool writes) {
  if (!writes) return note_read(attempt, cell_load(write), read, true);
  if (!is_ordered(attempt, cell_load(write)) || !is_ordered(attempt, cell_load(read))) return false;
  cell_store(write, attempt->stamp);
  return true;
}

INLINE bool note_cells(Attempt *attempt, uint32_t size, bool writes) {
  Region *region = attempt->region;
  for (uint64_t at = attempt->offset, end = at + size; at < end;) {
    Stamp *write = &region->fast.writes[at / 4];
    /* Workers that read or update the same words must not have to take turns. */
    if (!writes && !attempt->is_shared && at % 4 == 0 && end - at >= 4 &&
        note_read(attempt, cell_load(write), &region->fast.reads[at / 4], false)) {
      at += 4;
      continue;
    }
    if (!attempt->is_shared) hold_cells(&attempt->hold, region, at, attempt->stamp);
    bool split = __atomic_load_n(write, __ATOMIC_ACQUIRE) == SPLIT;
    if (!split && at % 4 == 0 && end - at >= 4) {
      if (!note(attempt, write, &region->fast.reads[at / 4], writes)) return false;
      at += 4;
      continue;
    }
    if (!split) shadow_split(region, at);
    do {
      if (!note(attempt, &region->byte_writes[at], &region->byte_reads[at], writes)) return false;
    } while (++at < end && at % 4);
  }
  return true;
}

INLINE bool note_all(Attempt *attempt, uint32_t size, bool writes) {
  bool is_accepted = note_cells(attempt, size, writes);
  hold_release(&attempt->hold);
  return is_accepted;
}

INLINE void set_tags(const char *address, uint8_t tag, uint32_t size) {
  if (tag) cuemu_now.checked->has_used_tag = true;
  memset((char *)address + SHARED_FILTER_AT, tag, size);
}

INLINE bool has_tags(const char *address, uint32_t size) {
  return size <= sizeof cuemu_now.tag &&
         memcmp(address + SHARED_FILTER_AT, &cuemu_now.tag, size) == 0;
}

INLINE bool try_read(const char *address, const char *origin, uint32_t size, uint32_t site) {
  Attempt attempt;
  if (!begin(&attempt, address, origin, size, site)) return false;
  if (attempt.is_shared && has_tags(address, size)) return true;
  if (!note_all(&attempt, size, false)) return false;
  if (attempt.may_be_filtered) set_tags(address, attempt.block->tag, size);
  return true;
}

INLINE bool try_write(const char *address, const char *origin, uint32_t size, uint32_t site) {
  Attempt attempt;
  if (!begin(&attempt, address, origin, size, site)) return false;
  if (attempt.is_shared) set_tags(address, 0, size);
  return note_all(&attempt, size, true);
}

INLINE bool try_update(const char *address, const char *origin, uint32_t size, uint32_t site) {
  Attempt attempt;
  if (!begin(&attempt, address, origin, size, site)) return false;
  attempt.stamp |= STAMP_ATOMIC;
  if (!has_common_class(&attempt, attempt.stamp) || !note_all(&attempt, size, false)) return false;
  if (attempt.may_be_filtered && !attempt.block->order.uses_clocks)
    set_tags(address, attempt.block->tag | FILTER_ATOMIC, size);
  return true;
}

/* Most accesses are of one word, and get code of their own. */
#define BY_SIZE(function)                                                                          \
  (size == 4 ? function(address, origin, 4, site) : function(address, origin, size, site))

bool cuemu_try_read(const char *address, const char *origin, uint32_t size, uint32_t site) {
  return AUDITED(BY_SIZE(try_read), address, origin, size, site, ACCESS_READ);
}

bool cuemu_try_write(const char *address, const char *origin, uint32_t size, uint32_t site) {
  return AUDITED(BY_SIZE(try_write), address, origin, size, site, ACCESS_WRITE);
}

bool check_try_update(const char *address, const char *origin, uint32_t size, uint32_t site) {
  return AUDITED(BY_SIZE(try_update), address, origin, size, site, ACCESS_ATOMIC_WRITE);
}

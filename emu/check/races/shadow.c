#include "emu/check/races/shadow.h"
#include "abi/cells.h"
#include "base/util.h"
#include "emu/check/async_copy.h"
#include "emu/check/taints.h"
#include <stdlib.h>
#include <string.h>

enum {
  LOCK_COUNT = 256,
  LONGEST_COLLAPSED = 64,
  RECENT = 4 /* entries of a list that a new one is compared with */
};

/* How an access conflicts with others. Narrow atomics reach only their own block. */
typedef enum {
  PLAIN_READ,
  ATOMIC_READ,
  NARROW_READ,
  ATOMIC_WRITE,
  NARROW_WRITE,
  PLAIN_WRITE
} Class;

static const uint8_t may_conflict[] = {
    [PLAIN_READ] = 1 << ATOMIC_WRITE | 1 << NARROW_WRITE,
    [ATOMIC_READ] = 1 << NARROW_WRITE,
    [NARROW_READ] = 1 << ATOMIC_WRITE | 1 << NARROW_WRITE,
    [ATOMIC_WRITE] = 1 << PLAIN_READ | 1 << NARROW_READ | 1 << NARROW_WRITE,
    [NARROW_WRITE] = 0xff,
    [PLAIN_WRITE] = 0xff,
};

/* One access, as it passes from cell to cell. */
typedef struct {
  const Access *access;
  Region *region;
  Class class;
  bool is_shared;
  Stamp stale; /* stamps below this can race with nothing any more */
} Visit;

static SpinLock locks[LOCK_COUNT];
atomic_bool global_has_lists;

static Class atomic_class(const CuemuSite *site) {
  return (site->access == ACCESS_ATOMIC_WRITE ? ATOMIC_WRITE : ATOMIC_READ) +
         (site->scope == CUEMU_SCOPE_BLOCK);
}

static Class class_of(const Visit *visit, Stamp stamp) {
  if (!(stamp & STAMP_ATOMIC)) return PLAIN_READ;
  const CuemuSite *site = visit->is_shared
                              ? block_site(visit->access->actor.block, stamp_site(stamp))
                              : stamp_source(&visit->access->actor, stamp);
  return site ? atomic_class(site) : ATOMIC_WRITE;
}

static bool is_own_block(const Visit *visit, Stamp stamp) {
  const Block *block = visit->access->actor.block;
  return visit->is_shared || (block && tick_owner(stamp_tick(stamp))->actor == block->actor);
}

static bool conflicts(const Visit *visit, Stamp earlier) {
  Class class = class_of(visit, earlier);
  if (!(may_conflict[visit->class] >> class & 1)) return false;
  bool both_atomic =
      class != PLAIN_READ && visit->class != PLAIN_READ && visit->class != PLAIN_WRITE;
  return !both_atomic || !is_own_block(visit, earlier);
}

/* ---- Lists ---- */

static StampList *list_new(Region *region, Stamp *cell) {
  StampList *list = emu_alloc(sizeof *list);
  list->cell = cell;
  list->next = atomic_exchange(&(region->whole ? region->whole : region)->lists, list);
  if (region->kind != MEMORY_SHARED) global_has_lists = true;
  return list;
}

static void list_append(StampList *list, Stamp stamp, Class class) {
  if (list->count == list->capacity) {
    list->capacity = 2 * list->capacity + 2;
    list->stamps = emu_resize(list->stamps, list->capacity * sizeof(Stamp));
  }
  list->stamps[list->count++] = stamp;
  list->classes |= 1U << class;
}

/* Whether whatever races with `earlier` from now on races with the new access too. */
static bool is_superseded(const Visit *visit, Stamp earlier) {
  if (earlier < visit->stale) return true;
  if (visit->class != PLAIN_WRITE && class_of(visit, earlier) != visit->class) return false;
  /* An atomic whose result is used has seen all those before it. */
  bool observes = visit->class == ATOMIC_WRITE ||
                  (visit->class == NARROW_WRITE && is_own_block(visit, earlier));
  if (observes && !(visit->access->site->flags & SITE_RESULT_UNUSED)) return true;
  return order_of(&visit->access->actor, earlier) == ORDERED;
}

/* Whether whatever races with the new access from now on races with `earlier` too. */
static bool stands_for(const Visit *visit, Stamp earlier) {
  if (visit->class != PLAIN_WRITE && class_of(visit, earlier) != visit->class) return false;
  bool narrow = visit->class == NARROW_READ || visit->class == NARROW_WRITE;
  return (!narrow || is_own_block(visit, earlier)) &&
         order_outlasts(&visit->access->actor, earlier);
}

static void drop_superseded(const Visit *visit, StampList *list, uint32_t from) {
  uint32_t kept = from;
  for (uint32_t i = from; i < list->count; i++)
    if (!is_superseded(visit, list->stamps[i])) list->stamps[kept++] = list->stamps[i];
  list->count = kept;
  if (!kept) list->classes = 0;
}

/* Puts `survivor`, which outlasts the new access, in the list's place if that loses nothing. The
 * cell then needs no lock any more. */
static void collapse(const Visit *visit, const StampList *list, Stamp survivor) {
  bool outlasts_all = visit->is_shared || !is_own_block(visit, survivor);
  if (!outlasts_all || list->count > LONGEST_COLLAPSED || visit->class == PLAIN_WRITE) return;
  for (uint32_t i = 0; i < list->count; i++)
    if (stamp_site(list->stamps[i]) != stamp_site(survivor) ||
        tick_owner(stamp_tick(list->stamps[i]))->task != visit->access->actor.task->record.serial)
      return;
  poke(list->cell, survivor);
}

static void add_to_list(const Visit *visit, StampList *list) {
  bool full = list->count == list->capacity;
  drop_superseded(visit, list, full || list->count < RECENT ? 0 : list->count - RECENT);
  if (full &&
      list->count > list->capacity / 2) { /* grow now, or the next addition scans it all again */
    list->capacity *= 2;
    list->stamps = emu_resize(list->stamps, list->capacity * sizeof(Stamp));
  }
  /* With many workers the recent entries are of running blocks, and the oldest is not. */
  for (uint32_t i = 0; i < list->count;
       i = larger(i + 1, list->count - smaller(list->count, RECENT)))
    if (stands_for(visit, list->stamps[i])) {
      collapse(visit, list, list->stamps[i]);
      return;
    }
  list_append(list, visit->access->stamp, visit->class);
}

static void add_to_cell(const Visit *visit, Stamp *cell, Stamp held) {
  StampList *list = as_list(held);
  if (list)
    add_to_list(visit, list);
  else if (is_superseded(visit, held))
    poke(cell, visit->access->stamp);
  else if (!stands_for(visit, held)) {
    list = list_new(visit->region, cell);
    list_append(list, held, class_of(visit, held));
    list_append(list, visit->access->stamp, visit->class);
    poke(cell, STAMP_LIST | (uintptr_t)list);
  }
}

/* ---- Cells ---- */

/* Returns false if it found a race. */
static bool check_stamp(const Visit *visit, Stamp earlier, bool is_write) {
  earlier &= ~STAMP_TAINTED;
  if (earlier < visit->stale || (!is_write && !conflicts(visit, earlier))) return true;
  Order order = order_of(&visit->access->actor, earlier);
  if (order != ORDERED) report_race(visit->access, earlier, is_write, order);
  return order != UNORDERED;
}

static bool check_cell(const Visit *visit, Stamp held, bool is_write) {
  const StampList *list = as_list(held);
  if (!list) return check_stamp(visit, held, is_write);
  if (!is_write && !(may_conflict[visit->class] & list->classes)) return true;
  /* Each further site is a finding of its own, but a crowd at one site is not. */
  uint32_t reported = UINT32_MAX;
  for (uint32_t i = list->count, races = 0; i-- > 0 && races < 2 * RECENT;) {
    if (stamp_site(list->stamps[i]) == reported) {
      races += list->count - i > 64;
    } else if (!check_stamp(visit, list->stamps[i], is_write)) {
      reported = stamp_site(list->stamps[i]);
      races++;
    }
  }
  return reported == UINT32_MAX;
}

static bool is_unwritten(const Visit *visit, Stamp write) {
  if (as_list(write)) return false;
  if (!visit->is_shared) return write == 0;
  return (write & ~STAMP_TAINTED) < tick_stamp(visit->access->actor.block->first_tick);
}

/* Visits the cells for `size` bytes (1 or 4) at `offset`. Takes and returns their taint. */
static Taint visit_cells(const Visit *visit, Stamp *write_cell, Stamp *read_cell, uint64_t offset,
                         uint32_t size, Taint taint) {
  Region *region = visit->region;
  Stamp write = peek(write_cell), read = peek(read_cell);
  bool ordered = check_cell(visit, write, true);
  check_cell(visit, read, false);
  if (visit->class == PLAIN_WRITE) {
    StampList *readers = as_list(read);
    if (readers) readers->count = readers->classes = 0;
    if (!ordered && visit->access->keeps_value && !taint && !(write & STAMP_TAINTED))
      add_to_cell(visit, write_cell, write);
    else
      poke(write_cell, visit->access->stamp | (taint ? STAMP_TAINTED : 0));
    if (taint) region_need_byte_shadow(region);
    for (uint32_t i = 0; taint && i < size; i++) region->origins[offset + i] = taint;
    if (taint) region->irregular = true;
    return 0;
  }
  add_to_cell(visit, read_cell, read);
  if (!is_unwritten(visit, write))
    return write & STAMP_TAINTED ? region->origins[offset] | TAINT_BYTES : 0;
  uint64_t known =
      region->fast.initialised > offset ? smaller(region->fast.initialised - offset, size) : 0;
  return known == size ? 0 : TAINT_UNWRITTEN & ~((1U << known) - 1);
}

/* Leaves untouched pages untouched where it can. */
static inline void copy_cell(Region *region, Stamp *cell, Stamp held) {
  const StampList *list = as_list(held);
  if (list) {
    StampList *copy = list_new(region, cell);
    for (uint32_t i = 0; i < list->count; i++) list_append(copy, list->stamps[i], PLAIN_READ);
    copy->classes = list->classes;
    held = STAMP_LIST | (uintptr_t)copy;
  }
  if (peek(cell) != held) poke(cell, held);
}

static void split_word(Region *region, uint64_t word) {
  Stamp *write = &region->fast.writes[word], *read = &region->fast.reads[word];
  region_need_byte_shadow(region);
  for (uint64_t byte = 4 * word; byte < 4 * word + 4; byte++) {
    copy_cell(region, &region->byte_writes[byte], peek(write));
    copy_cell(region, &region->byte_reads[byte], peek(read));
  }
  if (region->kind >= MEMORY_SHARED) region->split_words = larger(region->split_words, word + 1);
  if (peek(read)) poke(read, 0);
  __atomic_store_n(write, SPLIT, __ATOMIC_RELEASE);
}

static Taint byte_taint(const Taint *taints, uint32_t byte) {
  return taints && taints[byte / 4] >> byte % 4 & 1 ? taints[byte / 4] | TAINT_BYTES : 0;
}

/* Visits `count` bytes within one word, from byte `at` of the access. Returns if any was tainted.
 */
static bool visit_word(const Visit *visit, uint64_t offset, uint32_t at, uint32_t count,
                       Taint *taints) {
  Region *region = visit->region;
  bool writes = visit->class == PLAIN_WRITE, tainted = false;
  Stamp *write = &region->fast.writes[offset / 4], *read = &region->fast.reads[offset / 4];
  Taint written = writes && taints ? taints[at / 4] : 0;
  bool uniform = count == 4 && at % 4 == 0 && (!written || (written & TAINT_BYTES) == TAINT_BYTES);
  if (uniform && peek(write) != SPLIT) {
    Taint taint = visit_cells(visit, write, read, offset, 4, written);
    if (!writes) taints[at / 4] = taint;
    return taint != 0;
  }
  if (peek(write) != SPLIT) split_word(region, offset / 4);
  for (uint32_t i = at; i < at + count; i++, offset++) {
    Taint taint = visit_cells(visit, &region->byte_writes[offset], &region->byte_reads[offset],
                              offset, 1, writes ? byte_taint(taints, i) : 0);
    if (taint && !writes)
      taints[i / 4] = (taint & ~(Taint)TAINT_BYTES) | (taints[i / 4] & TAINT_BYTES) | 1U << i % 4;
    tainted |= taint != 0;
  }
  return tainted;
}

/* A whole word with a quiet past needs no lock. */
static bool visit_quiet_word(const Visit *visit, uint64_t offset, Taint written) {
  const CuemuRegion *region = &visit->region->fast;
  Stamp *write = &region->writes[offset / 4], *read = &region->reads[offset / 4];
  Stamp last_write = peek(write);
  if (written || last_write >= visit->stale || peek(read) >= visit->stale) return false;
  if (visit->class != PLAIN_WRITE && is_unwritten(visit, last_write) &&
      offset + 4 > region->initialised)
    return false;
  bool writes = visit->class == PLAIN_WRITE;
  poke(writes ? write : read, visit->access->stamp);
  /* A kernel tends to begin just as the host goes on, so the host looks again. */
  if (visit->access->actor.task->record.kind != TASK_HOST) return true;
  atomic_thread_fence(memory_order_seq_cst);
  return peek(writes ? read : write) < visit->stale;
}

static Visit visit_for(const Access *access) {
  Region *region = access->object->region;
  bool is_shared = region->kind == MEMORY_SHARED;
  Class class = access->kind == ACCESS_READ    ? PLAIN_READ
                : access->kind == ACCESS_WRITE ? PLAIN_WRITE
                                               : atomic_class(access->site);
  return (Visit){access, region, class, is_shared,
                 is_shared ? tick_stamp(access->actor.block->epoch) : access->actor.task->start};
}

static SpinLock *lock_for(const Region *region, uint64_t offset) {
  if (region->kind == MEMORY_SHARED) return NULL;
  return &locks[((uintptr_t)region->fast.base / 256 + offset / 64) % LOCK_COUNT];
}

void shadow_split(Region *region, uint64_t offset) {
  SpinLock *lock = lock_for(region, offset);
  if (lock) spin_lock(lock);
  if (peek(&region->fast.writes[offset / 4]) != SPLIT) split_word(region, offset / 4);
  if (lock) spin_unlock(lock);
}

static void clear_marks(const Visit *visit) {
  if (visit->is_shared)
    memset((char *)visit->access->address + SHARED_MARKS_AT, 0, visit->access->size);
}

bool shadow_access(const Access *access, Taint *taints) {
  if (access->actor.block && access->actor.block->copies_in_flight) copies_check(access);
  Visit visit = visit_for(access);
  bool writes = visit.class == PLAIN_WRITE, tainted = false;
  clear_marks(&visit);
  for (uint32_t at = 0; !writes && at < access->size; at += 4) taints[at / 4] = 0;
  uint64_t offset = access->address - visit.region->fast.base;
  for (uint32_t at = 0, count; at < access->size; at += count, offset += count) {
    count = smaller(4 - offset % 4, access->size - at);
    if (count == 4 && at % 4 == 0 &&
        visit_quiet_word(&visit, offset, writes && taints ? taints[at / 4] : 0))
      continue;
    SpinLock *lock = lock_for(visit.region, offset);
    if (lock) spin_lock(lock);
    tainted |= visit_word(&visit, offset, at, count, taints);
    if (lock) spin_unlock(lock);
  }
  return tainted;
}

void shadow_mark_written(const Access *access, Taint taint) {
  Visit visit = visit_for(access);
  Region *region = visit.region;
  /* This thread's own stamp would make the atomic look like a plain write. No access has a block's
   * very first tick. */
  Stamp harmless = visit.is_shared ? tick_stamp(access->actor.block->first_tick) : LONG_AGO;
  uint64_t first = access->address - region->fast.base;
  SpinLock *lock = lock_for(region, first);
  clear_marks(&visit);
  if (taint) region_need_byte_shadow(region);
  if (lock) spin_lock(lock);
  for (uint64_t offset = first; offset < first + access->size; offset++) {
    Stamp *cell = &region->fast.writes[offset / 4];
    if (peek(cell) == SPLIT) cell = &region->byte_writes[offset];
    if (as_list(peek(cell))) continue;
    Stamp clean = is_unwritten(&visit, peek(cell)) ? harmless : peek(cell) & ~STAMP_TAINTED;
    poke(cell, taint ? clean | STAMP_TAINTED : clean);
    if (taint) region->origins[offset] = taint;
  }
  if (lock) spin_unlock(lock);
}

Stamp shadow_last_atomic(const Region *region, const char *address) {
  Stamp held = region->fast.reads[(address - region->fast.base) / 4];
  const StampList *list = as_list(held);
  if (list) held = list->count ? list->stamps[0] : 0;
  return held & STAMP_ATOMIC ? held : 0;
}

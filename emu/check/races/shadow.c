#include "emu/check/races/shadow.h"
#include "base/invariant.h"
#include "emu/check/races/cell.h"
#include "emu/check/races/claims.h"
#include "emu/check/races/overwrites.h"
#include <string.h>

static bool is_unwritten(const Newcomer *newcomer, Stamp write) {
  if (as_list(write)) return false;
  if (!newcomer->is_shared) return write == 0;
  return (write & ~STAMP_TAINTED) < tick_stamp(newcomer->access->actor.block->first_tick);
}

/* Visits the cells for `size` bytes (1 or 4) at `offset`. Takes and returns their taint. */
static Taint visit_cells(const Newcomer *newcomer, Stamp *write_cell, Stamp *read_cell,
                         uint64_t offset, uint32_t size, Taint taint) {
  Region *region = newcomer->region;
  Stamp write = cell_load(write_cell), read = cell_load(read_cell);
  if (newcomer->access->actor.task->is_interleaved)
    check_overwrite(newcomer->access, region->fast.base + offset, size, write, read);
  bool ordered = cell_check(newcomer, write, true);
  cell_check(newcomer, read, false);
  if (newcomer->class == PLAIN_WRITE) {
    StampList *readers = as_list(read);
    if (readers) readers->stamps.count = readers->classes = 0;
    if (!ordered && newcomer->access->keeps_value && !taint && !(write & STAMP_TAINTED))
      cell_add(newcomer, write_cell, write);
    else
      cell_store(write_cell, newcomer->access->stamp | (taint ? STAMP_TAINTED : 0));
    if (taint) region_need_byte_shadow(region);
    for (uint32_t i = 0; taint && i < size; i++) region->taints[offset + i] = taint;
    if (taint) region->has_taints = true;
    return 0;
  }
  cell_add(newcomer, read_cell, read);
  if (!is_unwritten(newcomer, write))
    return write & STAMP_TAINTED ? region->taints[offset] | TAINT_BYTES : 0;
  uint64_t known =
      region->fast.initialised > offset ? smaller(region->fast.initialised - offset, size) : 0;
  return known == size ? 0 : TAINT_UNWRITTEN & ~((1U << known) - 1);
}

static void split_word(Region *region, uint64_t word) {
  Stamp *write = &region->fast.writes[word], *read = &region->fast.reads[word];
  region_need_byte_shadow(region);
  for (uint64_t byte = 4 * word; byte < 4 * word + 4; byte++) {
    cell_copy(region, &region->byte_writes[byte], cell_load(write));
    cell_copy(region, &region->byte_reads[byte], cell_load(read));
  }
  if (region->kind >= MEMORY_SHARED) region->split_words = larger(region->split_words, word + 1);
  if (!region->has_split_words) region->has_split_words = true;
  if (cell_load(read)) cell_store(read, 0);
  __atomic_store_n(write, SPLIT, __ATOMIC_RELEASE);
}

static Taint byte_taint(const Taint *taints, uint32_t byte) {
  return taints && taints[byte / 4] >> byte % 4 & 1 ? taints[byte / 4] | TAINT_BYTES : 0;
}

/* Visits `count` bytes within one word, from byte `at` of the access. Returns true if any is
 * tainted.
 */
static bool visit_word(const Newcomer *newcomer, uint64_t offset, uint32_t at, uint32_t count,
                       Taint *taints) {
  Region *region = newcomer->region;
  bool writes = newcomer->class == PLAIN_WRITE, tainted = false;
  Stamp *write = &region->fast.writes[offset / 4], *read = &region->fast.reads[offset / 4];
  Taint written = writes && taints ? taints[at / 4] : 0;
  bool uniform = count == 4 && at % 4 == 0 && (!written || (written & TAINT_BYTES) == TAINT_BYTES);
  if (uniform && cell_load(write) != SPLIT) {
    Taint taint = visit_cells(newcomer, write, read, offset, 4, written);
    if (!writes) taints[at / 4] = taint;
    return taint != 0;
  }
  if (cell_load(write) != SPLIT) split_word(region, offset / 4);
  for (uint32_t i = at; i < at + count; i++, offset++) {
    Taint taint = visit_cells(newcomer, &region->byte_writes[offset], &region->byte_reads[offset],
                              offset, 1, writes ? byte_taint(taints, i) : 0);
    if (taint && !writes)
      taints[i / 4] = (taint & ~(Taint)TAINT_BYTES) | (taints[i / 4] & TAINT_BYTES) | 1U << i % 4;
    tainted |= taint != 0;
  }
  return tainted;
}

/* A whole word whose stamps are all below the horizon cannot race. */
static bool try_untouched_word(const Newcomer *newcomer, uint64_t offset, Taint written) {
  const CuemuRegion *region = &newcomer->region->fast;
  Stamp *write = &region->writes[offset / 4], *read = &region->reads[offset / 4];
  Stamp last_write = cell_load(write);
  if (newcomer->access->actor.task->is_interleaved) return false;
  if (written || last_write >= newcomer->horizon || cell_load(read) >= newcomer->horizon)
    return false;
  if (newcomer->class != PLAIN_WRITE && is_unwritten(newcomer, last_write) &&
      offset + 4 > region->initialised)
    return false;
  bool writes = newcomer->class == PLAIN_WRITE;
  cell_store(writes ? write : read, newcomer->access->stamp);
  return true;
}

void shadow_split(Region *region, uint64_t offset) {
  if (cell_load(&region->fast.writes[offset / 4]) != SPLIT) split_word(region, offset / 4);
}

static void clear_filter(const Newcomer *newcomer) {
  if (newcomer->is_shared)
    memset((char *)newcomer->access->address + SHARED_FILTER_AT, 0, newcomer->access->size);
}

bool shadow_access_holding(Hold *hold, const Access *access, Taint *taints) {
  INVARIANT(access->size <= CUEMU_MAX_ACCESS);
  INVARIANT(region_holds(access->object->region, access->address, access->size));
  Newcomer newcomer = newcomer_for(access);
  bool writes = newcomer.class == PLAIN_WRITE, tainted = false;
  clear_filter(&newcomer);
  if (newcomer.region->claims) claims_check(access);
  for (uint32_t at = 0; !writes && at < access->size; at += 4) taints[at / 4] = 0;
  uint64_t offset = access->address - newcomer.region->fast.base;
  for (uint32_t at = 0, count; at < access->size; at += count, offset += count) {
    count = smaller(4 - offset % 4, access->size - at);
    hold_cells(hold, newcomer.region, offset, access->stamp);
    if (count == 4 && at % 4 == 0 &&
        try_untouched_word(&newcomer, offset, writes && taints ? taints[at / 4] : 0))
      continue;
    tainted |= visit_word(&newcomer, offset, at, count, taints);
  }
  return tainted;
}

bool shadow_access(const Access *access, Taint *taints) {
  Hold hold = {0};
  bool tainted = shadow_access_holding(&hold, access, taints);
  hold_release(&hold);
  return tainted;
}

void shadow_set_written(const Access *access, Taint taint) {
  Newcomer newcomer = newcomer_for(access);
  Region *region = newcomer.region;
  /* This thread's own stamp would make the atomic look like a plain write. So the cell gets a stamp
   * that counts as written and is ordered before every access. */
  Stamp harmless = newcomer.is_shared ? tick_stamp(access->actor.block->first_tick) : LONG_AGO;
  uint64_t first = access->address - region->fast.base;
  Hold hold = {0};
  clear_filter(&newcomer);
  if (taint) region_need_byte_shadow(region);
  for (uint64_t offset = first, end = first + access->size, count; offset < end; offset += count) {
    hold_cells(&hold, region, offset, harmless);
    Stamp *cell = &region->fast.writes[offset / 4];
    bool is_split = cell_load(cell) == SPLIT;
    count = is_split ? 1 : smaller(4 - offset % 4, end - offset);
    if (is_split) cell = &region->byte_writes[offset];
    Stamp held = cell_load(cell);
    if (as_list(held)) continue;
    Stamp clean = is_unwritten(&newcomer, held) ? harmless : held & ~STAMP_TAINTED;
    cell_store(cell, taint ? clean | STAMP_TAINTED : clean);
    for (uint64_t i = 0; taint && i < count; i++) region->taints[offset + i] = taint;
  }
  hold_release(&hold);
}

Stamp shadow_last_atomic(const Region *region, const char *address) {
  Stamp held = region->fast.reads[(address - region->fast.base) / 4];
  const StampList *list = as_list(held);
  if (list) held = list->stamps.count ? list->stamps.items[0] : 0;
  return held & STAMP_ATOMIC ? held : 0;
}

/* ---- The plain twins of the fast paths ---- */

typedef bool StampTest(const Newcomer *newcomer, Stamp stamp, bool is_write_cell);

static bool any_stamp(const Newcomer *newcomer, Stamp held, bool is_write_cell, StampTest *test) {
  const StampList *list = as_list(held);
  if (!list) return test(newcomer, held, is_write_cell);
  ARRAY_EACH(stamp, &list->stamps) {
    if (test(newcomer, *stamp, is_write_cell)) return true;
  }
  return false;
}

static void load_cells(const Region *region, uint64_t offset, Stamp *write, Stamp *read) {
  *write = cell_load(&region->fast.writes[offset / 4]);
  *read = cell_load(&region->fast.reads[offset / 4]);
  if (*write != SPLIT) return;
  *write = cell_load(&region->byte_writes[offset]);
  *read = cell_load(&region->byte_reads[offset]);
}

static bool races(const Newcomer *newcomer, Stamp stamp, bool is_write_cell) {
  return race_rule(newcomer, stamp & ~STAMP_TAINTED, is_write_cell) != ORDERED;
}

static bool is_byte_clean(const Newcomer *newcomer, uint64_t offset) {
  Stamp write, read;
  load_cells(newcomer->region, offset, &write, &read);
  bool has_value = is_unwritten(newcomer, write) ? offset < newcomer->region->fast.initialised
                                                 : as_list(write) || !(write & STAMP_TAINTED);
  return (has_value || newcomer->class == PLAIN_WRITE) &&
         !any_stamp(newcomer, write, true, races) && !any_stamp(newcomer, read, false, races);
}

bool shadow_finds_nothing(Hold *hold, const Access *access) {
  Newcomer newcomer = newcomer_for(access);
  uint64_t first = access->address - newcomer.region->fast.base;
  bool is_clean = true;
  for (uint64_t offset = first; is_clean && offset < first + access->size; offset++) {
    hold_cells(hold, newcomer.region, offset, 0);
    is_clean = is_byte_clean(&newcomer, offset);
  }
  return is_clean;
}

static bool stands_for(const Newcomer *newcomer, Stamp stamp, bool is_write_cell) {
  const Access *access = newcomer->access;
  if (stamp < newcomer->horizon || (stamp ^ access->stamp) & STAMP_ATOMIC) return false;
  bool is_own = (stamp ^ access->stamp) < STAMP_ATOMIC;
  return is_own || (!is_write_cell && order_subsumes(&access->actor, stamp));
}

bool shadow_remembers(const Access *access) {
  Newcomer newcomer = newcomer_for(access);
  bool writes = newcomer.class == PLAIN_WRITE;
  uint64_t first = access->address - newcomer.region->fast.base;
  for (uint64_t offset = first; offset < first + access->size; offset++) {
    Stamp write, read;
    load_cells(newcomer.region, offset, &write, &read);
    if (!any_stamp(&newcomer, writes ? write : read, writes, stands_for)) return false;
  }
  return true;
}

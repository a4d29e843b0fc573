/* What is done to a region's shadow as a whole. */
#include "emu/check/races/cell.h"
#include "emu/check/races/shadow.h"
#include "emu/memory/arena.h"
#include <pthread.h>
#include <stdlib.h>

static bool is_written(const Region *region, uint64_t offset) {
  Stamp held = cell_load(&region->fast.writes[offset / 4]);
  if (held != SPLIT) return held;
  for (uint64_t byte = offset; byte < smaller(offset + 4, region->size); byte++)
    if (!cell_load(&region->byte_writes[byte])) return false;
  return true;
}

/* The prefix only grows, so this reads each word once in the region's life. */
static uint64_t initialised_prefix(const Region *region) {
  uint64_t offset = region->fast.initialised / 4 * 4;
  for (uint32_t in_summaries = words_written_in_summaries(region, offset); offset < region->size;) {
    if (in_summaries == UINT32_MAX)
      offset = round_up(offset + 1, LINE_BYTES);
    else if (in_summaries >> offset / 4 % LINE_WORDS & 1 || is_written(region, offset))
      offset += 4;
    else
      break;
    if (offset % LINE_BYTES == 0 && offset < region->size)
      in_summaries = words_written_in_summaries(region, offset);
  }
  return larger(region->fast.initialised, smaller(offset, region->size));
}

CuemuView shadow_view(Region *region, bool is_read_only) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  is_read_only = is_read_only && !region->has_taints && region->fast.open_bytes;
  if (is_read_only)
    __atomic_store_n(&region->fast.initialised, initialised_prefix(region), __ATOMIC_RELAXED);
  CuemuView view = {is_read_only ? region->fast.initialised : 0, region->fast};
  pthread_mutex_unlock(&lock);
  return view;
}

Taint shadow_taint_at(const Region *region, uint64_t *offset) {
  uint64_t at = *offset, known = region->fast.initialised;
  cells_bring_up_to_date(region, at);
  Stamp write = cell_load(&region->fast.writes[at / 4]);
  *offset = write == SPLIT || at / 4 == known / 4 ? at + 1 : at / 4 * 4 + 4;
  if (write == SPLIT) write = cell_load(&region->byte_writes[at]);
  if (!write) return at < known ? 0 : TAINT_UNWRITTEN;
  return !as_list(write) && write & STAMP_TAINTED ? region->taints[at] | TAINT_BYTES : 0;
}

void shadow_join_words(Region *segment) {
  for (uint64_t word = 0; word < segment->split_words; word++)
    if (segment->fast.writes[word] == SPLIT) segment->fast.writes[word] = 0;
  segment->split_words = 0;
}

void shadow_join_overwritten(Region *region, uint64_t offset, uint64_t size) {
  if (!region->has_split_words) return;
  for (uint64_t word = (offset + 3) / 4; word < (offset + size) / 4; word++)
    if (region->fast.writes[word] == SPLIT) region->fast.writes[word] = LONG_AGO;
  if (size == region->size && size % 4 == 0) region->has_split_words = false;
}

/* ---- Forgetting ---- */

static void erase_ticks_of(Stamp *write, Stamp *read) {
  if (*write > LONG_AGO) *write = (*write & STAMP_TAINTED) | LONG_AGO;
  if (*read) *read = 0;
}

static void erase_ticks_of_lines(const Region *region) {
  for (uint64_t offset = 0; offset < region->size; offset += LINE_BYTES) {
    cells_bring_up_to_date(region, offset);
    CuemuLine *line = line_at(&region->fast, offset);
    if (line->latest) line->latest = LONG_AGO;
  }
}

static bool has_kept_lists;

static uint32_t queue_of_stamp(Stamp stamp) {
  const TaskRecord *task = task_record(tick_owner(stamp_tick(stamp))->task);
  return task ? task->queue : UINT32_MAX;
}

/* A later task that follows the last access of a queue follows all its others. So if the list's
 * accesses are alike and of one queue, the last one takes its place. */
static bool resists_condensing(StampList *list) {
  if (!list->stamps.count) return false;
  Stamp last = list->stamps.items[0];
  uint32_t queue = queue_of_stamp(last);
  bool is_uniform = __builtin_popcount(list->classes) == 1;
  ARRAY_EACH(stamp, &list->stamps) {
    is_uniform &= queue_of_stamp(*stamp) == queue;
    last = larger(last, *stamp);
  }
  if (is_uniform) *list->cell = last;
  has_kept_lists |= !is_uniform;
  return !is_uniform;
}

static void condense(Region *region, void *unused) {
  (void)unused;
  region_sift_lists(region, resists_condensing);
}

bool shadow_condense_history(void) {
  if (cells_have_new_lists()) {
    has_kept_lists = false;
    arena_each_live(condense, NULL);
  }
  return has_kept_lists;
}

static void forget_history(Region *region, void *erase_ticks) {
  region_drop_lists(region);
  if (*(bool *)erase_ticks) erase_ticks_of_lines(region);
  for (uint64_t word = 0; *(bool *)erase_ticks && word < (region->size + 3) / 4; word++) {
    if (region->fast.writes[word] != SPLIT)
      erase_ticks_of(&region->fast.writes[word], &region->fast.reads[word]);
    else
      for (uint64_t byte = 4 * word; byte < 4 * word + 4; byte++)
        erase_ticks_of(&region->byte_writes[byte], &region->byte_reads[byte]);
  }
}

void shadow_forget_history(bool erase_ticks) {
  if (cells_have_new_lists() || has_kept_lists || erase_ticks)
    arena_each_live(forget_history, &erase_ticks);
  has_kept_lists = false;
}

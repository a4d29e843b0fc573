#include "emu/check/races/cell.h"
#include "emu/check/races/race_report.h"

enum {
  LONGEST_COLLAPSED = 64,
  RECENT = 4, /* entries of a list that a new one is compared with */
  MOST_RACES = 2 * RECENT,
  FARTHEST_SEARCH = 64 /* entries that are searched for a race at another site than the last */
};

static atomic_bool has_new_lists;

bool cells_have_new_lists(void) { return atomic_exchange(&has_new_lists, false); }

static StampList *list_new(Region *region, Stamp *cell) {
  StampList *list = emu_alloc(sizeof *list);
  list->cell = cell;
  list->next = atomic_exchange(&(region->whole ? region->whole : region)->lists, list);
  if (region->kind != MEMORY_SHARED) has_new_lists = true;
  return list;
}

static void list_append(StampList *list, Stamp stamp, AccessClass class) {
  ARRAY_APPEND(&list->stamps, stamp);
  list->classes |= 1U << class;
}

/* Whether the same accesses conflict with both. For atomics, their scopes have to hold the same
 * threads. */
static bool has_same_conflicts(const Newcomer *newcomer, Stamp earlier) {
  if (newcomer->class == PLAIN_WRITE) return true;
  if (newcomer->is_shared && earlier & newcomer->access->stamp & STAMP_ATOMIC &&
      stamp_site(earlier) == stamp_site(newcomer->access->stamp))
    return true;
  return class_of_stamp(newcomer, earlier) == newcomer->class &&
         (newcomer->class == PLAIN_READ || scope_includes(newcomer, earlier));
}

/* Whether whatever races with `earlier` from now on races with the new access too. */
static bool is_superseded(const Newcomer *newcomer, Stamp earlier) {
  if (earlier < newcomer->horizon) return true;
  if (!has_same_conflicts(newcomer, earlier)) return false;
  /* An atomic whose result is used has seen all those before it. */
  bool is_update = newcomer->class >= ATOMIC_WRITE && newcomer->class != PLAIN_WRITE;
  if (is_update && !(newcomer->access->site->flags & SITE_RESULT_UNUSED)) return true;
  return order_of(&newcomer->access->actor, earlier) == ORDERED;
}

/* Whether whatever races with the new access from now on races with `earlier` too. */
static bool is_subsumed_by(const Newcomer *newcomer, Stamp earlier) {
  return has_same_conflicts(newcomer, earlier) && order_subsumes(&newcomer->access->actor, earlier);
}

static void drop_superseded(const Newcomer *newcomer, StampList *list, size_t from) {
  size_t kept = from;
  Stamp *stamps = list->stamps.items;
  for (size_t i = from; i < list->stamps.count; i++)
    if (!is_superseded(newcomer, stamps[i])) stamps[kept++] = stamps[i];
  list->stamps.count = kept;
  if (!kept) list->classes = 0;
}

/* Puts `survivor`, which subsumes the new access, in the list's place if that loses nothing. The
 * fast paths can then handle the cell again. */
static void collapse(const Newcomer *newcomer, const StampList *list, Stamp survivor) {
  bool subsumes_all = newcomer->is_shared || !is_of_same_block(newcomer, survivor);
  if (!subsumes_all || list->stamps.count > LONGEST_COLLAPSED || newcomer->class == PLAIN_WRITE)
    return;
  ARRAY_EACH(stamp, &list->stamps) {
    if (stamp_site(*stamp) != stamp_site(survivor) ||
        tick_owner(stamp_tick(*stamp))->task != newcomer->access->actor.task->record->serial)
      return;
  }
  cell_store(list->cell, survivor);
}

static void add_to_list(const Newcomer *newcomer, StampList *list) {
  size_t count = list->stamps.count, capacity = list->stamps.capacity;
  bool is_full = count == capacity;
  drop_superseded(newcomer, list, is_full || count < RECENT ? 0 : count - RECENT);
  count = list->stamps.count;
  /* A list that stayed nearly full would be scanned whole again at the next addition. */
  if (is_full && count > capacity / 2) ARRAY_RESERVE(&list->stamps, capacity - count + 1);
  /* The oldest entry is tried too, since with many workers the recent ones are of running blocks.
   */
  for (size_t i = 0; i < count; i = larger(i + 1, count - smaller(count, RECENT))) {
    if (!is_subsumed_by(newcomer, list->stamps.items[i])) continue;
    collapse(newcomer, list, list->stamps.items[i]);
    return;
  }
  list_append(list, newcomer->access->stamp, newcomer->class);
}

void cell_add(const Newcomer *newcomer, Stamp *cell, Stamp held) {
  StampList *list = as_list(held);
  if (list)
    add_to_list(newcomer, list);
  else if (is_superseded(newcomer, held))
    cell_store(cell, newcomer->access->stamp);
  else if (!is_subsumed_by(newcomer, held)) {
    list = list_new(newcomer->region, cell);
    list_append(list, held, class_of_stamp(newcomer, held));
    list_append(list, newcomer->access->stamp, newcomer->class);
    cell_store(cell, STAMP_LIST | (uintptr_t)list);
  }
}

void cell_copy(Region *region, Stamp *cell, Stamp held) {
  const StampList *list = as_list(held);
  if (list) {
    StampList *copy = list_new(region, cell);
    ARRAY_EACH(stamp, &list->stamps) ARRAY_APPEND(&copy->stamps, *stamp);
    copy->classes = list->classes;
    held = STAMP_LIST | (uintptr_t)copy;
  }
  /* A page of shadow costs no memory until it is written. */
  if (cell_load(cell) != held) cell_store(cell, held);
}

static bool check_stamp(const Newcomer *newcomer, Stamp earlier, bool is_write_cell) {
  earlier &= ~STAMP_TAINTED;
  Order order = race_rule(newcomer, earlier, is_write_cell);
  if (order != ORDERED) report_race(newcomer->access, earlier, is_write_cell, order);
  return order != UNORDERED;
}

bool cell_check(const Newcomer *newcomer, Stamp held, bool is_write_cell) {
  const StampList *list = as_list(held);
  if (!list) return check_stamp(newcomer, held, is_write_cell);
  if (!is_write_cell && !conflicts_with_any(newcomer, list->classes)) return true;
  /* A race with another site is a finding of its own. Further ones with the same site are not. */
  uint32_t reported = UINT32_MAX;
  for (size_t i = list->stamps.count, races = 0; i-- > 0 && races < MOST_RACES;) {
    Stamp earlier = list->stamps.items[i];
    if (stamp_site(earlier) == reported) {
      races += list->stamps.count - i > FARTHEST_SEARCH;
    } else if (!check_stamp(newcomer, earlier, is_write_cell)) {
      reported = stamp_site(earlier);
      races++;
    }
  }
  return reported == UINT32_MAX;
}

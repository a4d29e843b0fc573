#include "emu/check/visits.h"
#include "emu/check/carved/carved.h"
#include "emu/check/faults/fault.h"
#include "emu/memory/segment.h"
#include <search.h>

/* The last visit by one thread from one site. If that is in time, so are those before it. */
typedef struct {
  uint64_t key;
  uint32_t actor;
  uint32_t barrier; /* how many the visitor had arrived at */
  uint64_t number;  /* among all visits to the block */
  Access access;
  Object object;
  Place place;
} Visit;

typedef struct Visits {
  void *tree;
  ARRAY_OF(Visit *) all;
  uint64_t count;
  uint64_t *seen_until; /* by word: the count when the owner last read a signal there */
  uint32_t barriers_passed, arrivals[MAX_THREADS];
} Visits;

void visits_begin(CheckedBlock *block) {
  block->visits = emu_alloc(sizeof(Visits));
  size_t words = (launch_segment_size(block->launch.launch) + 3) / 4;
  block->visits->seen_until = emu_alloc((words + 1) * sizeof(uint64_t));
}

void visits_free(CheckedBlock *block) {
  tdestroy(block->visits->tree, free);
  ARRAY_CLEAR(&block->visits->all);
  free(block->visits->seen_until);
  free(block->visits);
  block->visits = NULL;
}

static int compare_visits(const void *left, const void *right) {
  return three_way(*(const uint64_t *)left, *(const uint64_t *)right);
}

static Visit *visit_from(Visits *visits, const Access *access) {
  uint64_t key = thread_key(access->actor.block->actor, access->actor.rank) * CUEMU_MAX_SITES +
                 stamp_site(access->stamp);
  Visit **found = tfind(&key, &visits->tree, compare_visits);
  if (found) return *found;
  Visit *visit = emu_alloc(sizeof *visit);
  visit->key = key;
  if (!tsearch(visit, &visits->tree, compare_visits)) emu_fail("out of memory");
  ARRAY_APPEND(&visits->all, visit);
  return visit;
}

static bool is_signal(const Access *access) {
  return access->kind >= ACCESS_ATOMIC_READ || access->site->flags & SITE_VOLATILE;
}

static uint64_t *seen_until(const CheckedBlock *owner, const Access *access) {
  return &owner->visits->seen_until[(access->address - owner->launch.segment->fast.base) / 4];
}

static void add_visit(const CheckedBlock *owner, const CheckedBlock *visitor,
                      const Access *access) {
  carving_note_visit(owner->carving, access->address, access->size, kind_writes(access->kind));
  Visit *visit = visit_from(owner->visits, access);
  *visit = (Visit){.key = visit->key,
                   .actor = visitor->order.actor,
                   .barrier = visitor->visits->arrivals[access->actor.rank],
                   .number = ++owner->visits->count,
                   .access = *access,
                   .object = *access->object,
                   .place = place_of_access(access)};
}

void visits_note_access(CheckedBlock *block, const Access *access) {
  const Region *region = access->object->region;
  if (region == block->launch.segment) {
    if (is_signal(access) && access->kind != ACCESS_WRITE &&
        !(access->site->flags & SITE_RESULT_UNUSED))
      *seen_until(block, access) = block->visits->count;
    return;
  }
  for (unsigned rank = 0; region->kind == MEMORY_CLUSTER && rank < MAX_CLUSTER_BLOCKS; rank++) {
    const CheckedBlock *owner = block->cluster->blocks[rank];
    if (owner && owner->launch.segment == region) add_visit(owner, block, access);
  }
}

void visits_note_arrival(CheckedBlock *block) { block->visits->arrivals[cuemu_now.thread->rank]++; }

void visits_note_pass(CheckedBlock *block) {
  Visits *visits = block->visits;
  visits->barriers_passed =
      larger(visits->barriers_passed, visits->arrivals[cuemu_now.thread->rank]);
}

static bool is_in_time(const CheckedBlock *owner, const Visit *visit, const History *at_exit) {
  const Access *access = &visit->access;
  if (visit->barrier < owner->visits->barriers_passed) return true;
  if (is_signal(access) && kind_writes(access->kind) && visit->number <= *seen_until(owner, access))
    return true;
  return order_in(at_exit, visit->actor, access->stamp) != UNORDERED;
}

void visits_check_exit(CheckedBlock *block) {
  History at_exit = {0};
  for (uint32_t rank = 0; block->visits->count && rank < block->order.thread_count; rank++)
    history_join(&at_exit, &block->order.threads[rank].acquired);
  ARRAY_EACH(entry, &block->visits->all) {
    const Visit *visit = *entry;
    if (!is_in_time(block, visit, &at_exit))
      fault_ended_block(visit->place, &visit->object, visit->access.address, visit->access.size);
  }
  history_clear(&at_exit);
}

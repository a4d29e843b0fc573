#include "emu/check/proxy_fence.h"
#include "abi/cells.h"
#include "emu/check/races/copy_sources.h"
#include "emu/report/wording.h"
#include <stdlib.h>

/* A thread's latest proxy fence. */
typedef struct {
  Stamp stamp;    /* 0 for none */
  Stamp previous; /* of its fence before that */
  History before; /* what happens before it */
} Fence;

typedef struct ProxyFences {
  Fence by_thread[MAX_THREADS];
  uint32_t last_useful; /* the thread whose fence was found last */
  bool used;            /* by this block */
} ProxyFences;

void __cuemu_note_proxy_fence(void) {
  CheckedBlock *block = cuemu_now.checked;
  if (!block) return;
  if (!block->proxy_fences) block->proxy_fences = emu_alloc(sizeof(ProxyFences));
  block->proxy_fences->used = true;
  uint32_t rank = cuemu_now.thread->rank;
  Fence *fence = &block->proxy_fences->by_thread[rank];
  block->last_proxy_fence = block->order.tick;
  fence->previous = fence->stamp;
  fence->stamp = tick_stamp(block->order.tick) | (Stamp)rank << STAMP_THREAD_SHIFT;
  history_clear(&fence->before);
  order_release_into(&block->order, rank, &fence->before);
  check_note_pause();
}

void __cuemu_note_global_proxy_fence(void) {
  if (cuemu_now.checked)
    __atomic_store_n(&cuemu_now.checked->launch.task->has_global_proxy_fence, true,
                     __ATOMIC_RELAXED);
}

/* The order of a thread's older fences is not kept, so one that ran after the write gets the
 * benefit of the doubt. */
static bool lies_between(const Fence *fence, Stamp write, const Actor *reader) {
  uint32_t writer = tick_owner(stamp_tick(write))->actor;
  bool has_older = writer == reader->block->actor ? stamp_tick(fence->previous) >= stamp_tick(write)
                                                  : fence->previous != 0;
  return fence->stamp && order_in(&fence->before, writer, write) != UNORDERED &&
         (has_older || order_of(reader, fence->stamp) != UNORDERED);
}

static bool is_fenced(ProxyFences *fences, Stamp write, const Actor *reader) {
  if (!fences || !fences->used) return false;
  if (lies_between(&fences->by_thread[stamp_thread(write)], write, reader)) return true;
  for (uint32_t i = 0, count = reader->block->thread_count; i < count; i++) {
    uint32_t rank = (fences->last_useful + i) % count;
    if (!lies_between(&fences->by_thread[rank], write, reader)) continue;
    fences->last_useful = rank;
    return true;
  }
  return false;
}

/* Whether another block of the cluster has this tick, and has run no fence since. */
static bool is_unfenced_peers(const CheckedBlock *block, uint64_t tick) {
  for (unsigned rank = 0; block->cluster && rank < MAX_CLUSTER_BLOCKS; rank++) {
    const CheckedBlock *peer = block->cluster->blocks[rank];
    if (peer && tick > peer->order.first_tick && tick_owner(tick)->actor == peer->order.actor)
      return peer->last_proxy_fence < tick;
  }
  return false;
}

/* Whether the stamp is of an ordinary store or atomic update that this block has to answer for. */
static bool needs_fence(const CheckedBlock *block, Stamp stamp) {
  uint64_t tick = stamp_tick(stamp);
  bool is_own = tick > block->order.first_tick && tick_owner(tick)->actor == block->order.actor;
  if (!is_own && !is_unfenced_peers(block, tick)) return false;
  const CuemuSite *site = site_in(block, stamp_site(stamp));
  return kind_writes(site->access) && !(site->flags & SITE_ASYNC_COPY);
}

static void report(const Access *read, const char *address, Stamp write, const char *reader) {
  Place now = place_of_access(read);
  Place before = place_of_stamp(read->actor.task->record, write, "write");
  bool is_shared = read->object->kind == OBJECT_SHARED;
  Finding *finding = finding_open(is_shared ? KIND_SHARED_RACE : KIND_GLOBAL_RACE, SEVERITY_WARNING,
                                  now, &before, object_name(read->object));
  if (!finding) return;
  finding->message = emu_format("%s may not see ordinary stores to %s memory", reader,
                                is_shared ? "shared" : "global");
  finding->places[0].label = emu_format("asynchronous read for %s", place_who(&now).text);
  finding->places[1].note =
      emu_format("%s was written by %s, with no fence.proxy.async in between",
                 object_element(read->object, address, 1).text, place_who(&before).text);
  Phrase stored = at_line(place_site(&before), &now);
  finding_explain(finding, CAUSE_MISSING_PROXY_FENCE,
                  "%s reads by another path than the store%s takes, and a barrier alone does not "
                  "order the two",
                  reader, stored.text);
  finding_advise(finding,
                 "let each writing thread run fence.proxy.async%s (cuda::ptx::fence_proxy_async) "
                 "after the store%s, and before the barrier that follows it",
                 is_shared ? "" : ".global", stored.text);
  finding->mistake = (Mistake){place_site(&now), CAUSE_MISSING_PROXY_FENCE};
  finding_close(finding);
}

/* The cell's write if it lacks a fence, or else 0. A write that is not ordered at all is reported
 * as a race. */
static Stamp unfenced_in(CheckedBlock *block, const Actor *reader, Stamp held) {
  const StampList *list = as_list(held);
  if (list) held = list->stamps.count ? list->stamps.items[0] : 0;
  Stamp write = held & ~STAMP_TAINTED;
  return needs_fence(block, write) && !is_fenced(block->proxy_fences, write, reader) &&
                 order_of(reader, write) != UNORDERED
             ? write
             : 0;
}

static bool is_split(const Region *segment, const char *address) {
  return segment->fast.writes[(address - segment->fast.base) / 4] == SPLIT;
}

static Stamp unfenced_at(CheckedBlock *block, const Actor *reader, const char *address) {
  const Region *segment = block->launch.segment;
  uint64_t at = address - segment->fast.base;
  bool by_byte = is_split(segment, address);
  Stamp write =
      unfenced_in(block, reader, by_byte ? segment->byte_writes[at] : segment->fast.writes[at / 4]);
  return write ? write
               : unfenced_in(block, reader,
                             by_byte ? segment->byte_reads[at] : segment->fast.reads[at / 4]);
}

void proxy_check(CheckedBlock *block, const Access *read, const char *reader) {
  for (const char *address = read->address; address < read->address + read->size;
       address += is_split(block->launch.segment, address) ? 1 : 4) {
    Stamp write = unfenced_at(block, &read->actor, address);
    if (!write) continue;
    report(read, address, write, reader);
    return;
  }
}

bool check_lacks_proxy_fence(const Access *read, const char *address) {
  CheckedBlock *block = cuemu_now.checked;
  return read->object->region == block->launch.segment && unfenced_at(block, &read->actor, address);
}

void proxy_check_global(CheckedBlock *block, const char *source, uint64_t size) {
  if (__atomic_load_n(&block->launch.task->has_global_proxy_fence, __ATOMIC_RELAXED)) return;
  Actor actor = running_actor(block);
  Region *region = source_region(source, size);
  for (const char *at = source; region && at < source + size; at += 4) {
    Stamp write = source_last_write(&actor, region, at);
    if (!write || site_in(block, stamp_site(write))->flags & SITE_ASYNC_COPY ||
        order_of(&actor, write) == UNORDERED)
      continue;
    Object object = object_of_region(region);
    Access read = check_describe(&object, at, 4, cuemu_now.site, ACCESS_READ);
    report(&read, at, write, "a bulk copy");
    return;
  }
}

void proxy_end(CheckedBlock *block) {
  ProxyFences *fences = block->proxy_fences;
  if (!fences || !fences->used) return;
  for (uint32_t rank = 0; rank < block->order.thread_count; rank++) {
    history_clear(&fences->by_thread[rank].before);
    fences->by_thread[rank] = (Fence){0};
  }
  fences->used = false;
}

void proxy_free(CheckedBlock *block) { free(block->proxy_fences); }

#include "emu/check/order/order.h"
#include "base/util.h"
#include "emu/check/races/flags.h"
#include "emu/execute/fibers/handoff.h"
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A clock's key is an actor, then a thread's rank or one of these. */
enum { KEY_WARPS = MAX_THREADS, KEY_BLOCK = 2047, KEY_SHIFT = 11 };
#define EVERY_BLOCK UINT32_MAX

/* What has been released through one address, to one block or to all. */
typedef struct {
  const void *address;
  uint32_t audience;
  Knowledge released;
} Location;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *locations;
static atomic_bool has_locations, has_wide_releases;
static Knowledge host_knows; /* guarded by `lock` */

static uint64_t key(uint32_t actor, uint32_t who) { return (uint64_t)actor << KEY_SHIFT | who; }

static void join_weakly(Knowledge *into, const Knowledge *other) {
  clock_join(&into->weak, other->sure);
  clock_join(&into->weak, other->weak);
}

static bool covers(const Clock *clock, uint32_t actor, Stamp stamp) {
  uint64_t tick = stamp_tick(stamp);
  uint32_t rank = stamp_thread(stamp);
  return clock && (tick < clock_get(clock, key(actor, rank)) ||
                   tick < clock_get(clock, key(actor, KEY_BLOCK)) ||
                   tick < clock_get(clock, key(actor, KEY_WARPS + rank / WARP_SIZE)));
}

static Order known_order(const Knowledge *known, uint32_t actor, Stamp stamp) {
  if (covers(known->sure, actor, stamp)) return ORDERED;
  return covers(known->weak, actor, stamp) ? WEAKLY_ORDERED : UNORDERED;
}

static bool is_blocks_own(const Block *block, uint64_t tick) {
  return tick == block->tick ||
         (tick >= block->first_tick && tick_owner(tick)->actor == block->actor);
}

Order order_of(const Actor *actor, Stamp earlier) {
  uint64_t tick = stamp_tick(earlier);
  if (tick_stamp(tick) < actor->task->start) return ORDERED;
  Block *block = actor->block;
  if (block && is_blocks_own(block, tick)) {
    uint32_t rank = stamp_thread(earlier), own = actor->thread->abi.rank;
    if (tick < block->epoch || rank == own) return ORDERED;
    if (rank / WARP_SIZE == own / WARP_SIZE &&
        (tick < block->warps[own / WARP_SIZE].synced ||
         (block->has_lane_syncs && tick < block->lane_syncs[own][rank % WARP_SIZE])))
      return ORDERED;
    return known_order(&actor->thread->known, block->actor, earlier);
  }
  const ChunkOwner *owner = tick_owner(tick);
  if (!block || owner->task != actor->task->record.serial) {
    const TaskRecord *record = task_record(owner->task);
    if (!record || task_follows(actor->task, record)) return ORDERED;
  }
  if (block) return known_order(&actor->thread->known, owner->actor, earlier);
  pthread_mutex_lock(&lock);
  Order order = known_order(&host_knows, owner->actor, earlier);
  pthread_mutex_unlock(&lock);
  return order;
}

bool order_outlasts(const Actor *actor, Stamp earlier) {
  Block *block = actor->block;
  if (!block) return false;
  uint64_t tick = stamp_tick(earlier);
  if (!is_blocks_own(block, tick)) {
    const ChunkOwner *owner = tick_owner(tick);
    return atomic_load_explicit(&owner->sealed, memory_order_acquire) &&
           owner->task == actor->task->record.serial;
  }
  /* Within the block: if its thread has stopped for this epoch without releasing the access, only
   * the next barrier orders it, and that orders ours as well. */
  if (tick < block->epoch) return false;
  relay_catch_up(block);
  const Thread *other = &block->threads[stamp_thread(earlier)];
  const Warp *warp = warp_of(block, other);
  uint32_t going = warp->live & ~warp->at_barrier;
  if (going & lane_bit(other)) return false;
  return other->last_release <= tick || (!going && block->last_fence <= tick);
}

/* ---- Barriers ---- */

static Knowledge *member_of(Thread *thread, size_t offset) {
  return (Knowledge *)((char *)thread + offset);
}

static void share_one(Thread *threads, uint32_t count, uint32_t lanes, size_t offset) {
  Knowledge all = {0};
  for (uint32_t i = 0; i < count; i++)
    if (lanes >> i % WARP_SIZE & 1) knowledge_join(&all, member_of(&threads[i], offset));
  for (uint32_t i = 0; (all.sure || all.weak) && i < count; i++) {
    if (!(lanes >> i % WARP_SIZE & 1)) continue;
    knowledge_clear(member_of(&threads[i], offset));
    knowledge_join(member_of(&threads[i], offset), &all);
  }
  knowledge_clear(&all);
}

/* A barrier also lets one thread's fence serve another's atomic, as in "all write and fence;
 * barrier; thread 0 signals". */
static void share_among(Thread *threads, uint32_t count, uint32_t lanes) {
  share_one(threads, count, lanes, offsetof(Thread, known));
  for (size_t at = 0; at < REACHES * sizeof(Knowledge); at += sizeof(Knowledge)) {
    share_one(threads, count, lanes, offsetof(Thread, released) + at);
    share_one(threads, count, lanes, offsetof(Thread, pending) + at);
  }
}

void order_block_barrier(Block *block) {
  if (block->uses_clocks) share_among(block->threads, block->thread_count, UINT32_MAX);
  block->epoch = block_next_tick(block);
  block->settled = true;
  block_renew_mark(block);
  block_publish(block);
}

/* Ticks only grow, so what earlier blocks left in the table does no harm. */
static void sync_lanes(Block *block, uint32_t first, uint32_t lanes, uint64_t tick) {
  uint64_t joined[WARP_SIZE] = {0}, (*rows)[WARP_SIZE] = block->lane_syncs + first;
  EACH_BIT(lane, lanes) {
    joined[lane] = tick;
    EACH_BIT(other, ~lanes) joined[other] = larger(joined[other], rows[lane][other]);
  }
  EACH_BIT(lane, lanes) memcpy(rows[lane], joined, sizeof joined);
  block->has_lane_syncs = true;
}

void order_warp_barrier(Block *block, Warp *warp, uint32_t lanes) {
  Thread *threads = lanes_of(block, warp);
  uint64_t tick = block_next_tick(block);
  EACH_BIT(lane, lanes) threads[lane].last_release = tick;
  /* Lanes that have returned took no part, so only a whole warp can use the short form. */
  if ((uint64_t)__builtin_popcount(lanes) ==
      smaller(WARP_SIZE, block->thread_count - threads->abi.rank)) {
    warp->synced = tick;
  } else {
    sync_lanes(block, threads->abi.rank, lanes, tick);
  }
  if (block->uses_clocks) share_among(threads, WARP_SIZE, lanes);
  block_publish(block);
}

void order_release_into(Block *block, Thread *thread, Knowledge *into) {
  uint32_t rank = thread->abi.rank;
  block->last_fence = thread->last_release = block_next_tick(block);
  block->uses_clocks = true;
  block->settled = false;
  block_renew_mark(block); /* atomics may now pass something on */
  block_publish(block);
  knowledge_join(into, &thread->known);
  clock_raise(&into->sure, key(block->actor, rank), thread->last_release);
  clock_raise(&into->sure, key(block->actor, KEY_WARPS + rank / WARP_SIZE),
              warp_of(block, thread)->synced);
  for (uint32_t lane = 0; block->has_lane_syncs && lane < WARP_SIZE; lane++) {
    uint64_t synced = block->lane_syncs[rank][lane];
    if (synced > larger(block->epoch, warp_of(block, thread)->synced))
      clock_raise(&into->sure, key(block->actor, rank - rank % WARP_SIZE + lane), synced);
  }
  if (block->epoch > block->first_tick + 1)
    clock_raise(&into->sure, key(block->actor, KEY_BLOCK), block->epoch);
}

void order_end_block(Block *block) {
  for (Thread *thread = block->threads; thread < block->threads + block->thread_count; thread++) {
    knowledge_clear(&thread->known);
    for (int reach = 0; reach < REACHES; reach++) {
      knowledge_clear(&thread->released[reach]);
      knowledge_clear(&thread->pending[reach]);
    }
  }
  for (int id = 0; id < NAMED_BARRIERS; id++) knowledge_clear(&block->named[id].known);
  block->uses_clocks = false;
}

/* ---- Fences and signals ---- */

static int reach_of(unsigned scope) {
  return scope == CUEMU_SCOPE_BLOCK ? REACH_BLOCK : REACH_WIDE;
}

static void release(Block *block, Thread *thread, int reach, Knowledge *into) {
  if (reach == REACH_WIDE && !has_wide_releases) has_wide_releases = true;
  if (reach == REACH_WIDE) block->open_count = 0; /* other blocks may come to know these chunks */
  order_release_into(block, thread, into);
}

void __cuemu_fence(unsigned scope, unsigned order) {
  Block *block = current_block;
  if (scope != CUEMU_SCOPE_BLOCK) atomic_thread_fence(memory_order_seq_cst);
  if (!block->grid->checked) return;
  Thread *thread = current_thread();
  flag_note_fence(thread);
  for (int reach = 0; order & CUEMU_ACQUIRE && reach <= reach_of(scope); reach++) {
    knowledge_join(&thread->known, &thread->pending[reach]);
    knowledge_clear(&thread->pending[reach]);
  }
  if (!(order & CUEMU_RELEASE)) return;
  Knowledge now = {0};
  release(block, thread, reach_of(scope), &now);
  for (int reach = 0; reach <= reach_of(scope); reach++) {
    knowledge_clear(&thread->released[reach]);
    knowledge_join(&thread->released[reach], &now);
  }
  knowledge_clear(&now);
}

static int compare_locations(const void *left, const void *right) {
  const Location *a = left, *b = right;
  int order = three_way((uintptr_t)a->address, (uintptr_t)b->address);
  return order ? order : three_way(a->audience, b->audience);
}

static Knowledge *released_at(const void *address, uint32_t audience, bool create) {
  Location wanted = {.address = address, .audience = audience};
  Location **found = tfind(&wanted, &locations, compare_locations);
  if (found) return &(*found)->released;
  if (!create) return NULL;
  Location *location = emu_alloc(sizeof *location);
  *location = wanted;
  if (!tsearch(location, &locations, compare_locations)) emu_fail("out of memory");
  has_locations = true;
  return &location->released;
}

static void receive(Block *block, Thread *thread, const Signal *signal, int reach,
                    const Knowledge *released) {
  if (!released) return;
  block->uses_clocks = true;
  if (signal->order & CUEMU_ACQUIRE) {
    knowledge_join(&thread->known, released);
    return;
  }
  join_weakly(&thread->known, released);
  (signal->is_volatile ? join_weakly : knowledge_join)(&thread->pending[reach], released);
}

static bool is_empty(const Knowledge *knowledge) { return !knowledge->sure && !knowledge->weak; }

/* What the sender has only `heard` of was fenced by its writer, so on a GPU it can be passed on. */
static void send(const Signal *signal, uint32_t audience, const Knowledge *knowledge,
                 const Knowledge *heard) {
  Knowledge *released = released_at(signal->address, audience, knowledge->sure || !is_empty(heard));
  if (!released) return;
  if (!signal->reads) knowledge_clear(released); /* only read-modify-writes continue a sequence */
  (signal->is_volatile ? join_weakly : knowledge_join)(released, knowledge);
  join_weakly(released, heard);
}

static void signal_from_thread(Block *block, Thread *thread, const Signal *signal) {
  bool is_shared =
      block->segment.kind == MEMORY_SHARED && region_holds(&block->segment, signal->address, 1);
  int widest = is_shared ? REACH_BLOCK : reach_of(signal->scope);
  bool learns = signal->reads && (!signal->ignores_result || signal->order & CUEMU_ACQUIRE);
  for (int reach = 0; learns && reach <= widest; reach++)
    receive(block, thread, signal, reach,
            released_at(signal->address, reach ? EVERY_BLOCK : block->actor, false));
  if (!signal->writes) return;
  Knowledge now = {0};
  if (signal->order & CUEMU_RELEASE) release(block, thread, widest, &now);
  for (int reach = 0; reach <= widest; reach++)
    send(signal, reach ? EVERY_BLOCK : block->actor, now.sure ? &now : &thread->released[reach],
         &thread->pending[reach]);
  knowledge_clear(&now);
}

/* The host's processor keeps its accesses in order, so it counts as always fenced. */
static void signal_from_host(const Signal *signal) {
  const Knowledge *released =
      signal->reads ? released_at(signal->address, EVERY_BLOCK, false) : NULL;
  if (released) (signal->is_volatile ? join_weakly : knowledge_join)(&host_knows, released);
  if (!signal->writes) return;
  has_wide_releases = true;
  clock_raise(&host_knows.sure, key(HOST_ACTOR, KEY_BLOCK), ticks_now());
  send(signal, EVERY_BLOCK, &host_knows, &(Knowledge){0});
}

void order_signal(const Actor *actor, const Signal *signal) {
  bool sends = signal->writes && (!actor->block || signal->order & CUEMU_RELEASE ||
                                  actor->thread->released[REACH_BLOCK].sure);
  if (!sends && !atomic_load_explicit(&has_locations, memory_order_relaxed)) return;
  pthread_mutex_lock(&lock);
  if (actor->block)
    signal_from_thread(actor->block, actor->thread, signal);
  else
    signal_from_host(signal);
  pthread_mutex_unlock(&lock);
}

bool order_has_wide_releases(void) { return has_wide_releases; }

bool order_flag_is_fenced(const Actor *actor, const void *address, bool writes) {
  if (writes && (!actor->block || actor->thread->released[REACH_BLOCK].sure)) return true;
  pthread_mutex_lock(&lock);
  bool fenced = released_at(address, EVERY_BLOCK, false) ||
                (actor->block && released_at(address, actor->block->actor, false));
  pthread_mutex_unlock(&lock);
  return fenced;
}

static void free_location(void *location) {
  knowledge_clear(&((Location *)location)->released);
  free(location);
}

void order_forget_locations(void) {
  has_wide_releases = false;
  if (!has_locations) return;
  pthread_mutex_lock(&lock);
  tdestroy(locations, free_location);
  locations = NULL;
  has_locations = false;
  knowledge_clear(&host_knows);
  pthread_mutex_unlock(&lock);
}

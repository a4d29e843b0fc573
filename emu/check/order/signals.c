#include "emu/check/order/signals.h"
#include "emu/check/order/handovers.h"
#include "emu/check/order/locks.h"
#include <pthread.h>
#include <search.h>
#include <string.h>

/* The threads within one scope of some thread: a block, a cluster, the device or the system. */
typedef uint64_t Audience;

/* What has been released through one address to one audience. */
typedef struct {
  const void *address;
  Audience audience;
  uint32_t sender; /* the serial of the last task that wrote here */
  History released;
  History before_phase; /* at an mbarrier: what had been released when its current phase began */
} Location;

/* One thread's patterns at one address. Each block has a tree of them. */
typedef struct Pattern {
  const void *address;
  uint32_t rank;
  History released[SCOPES]; /* by its releases, which its later writes there publish again */
  History seen[SCOPES];     /* by its relaxed reads, which a later acquire there takes too */
  /* Of its last release: the tick, what the thread had acquired by then, and where it went. That
   * is NULL if other blocks could see it. */
  uint64_t tick;
  History acquired, *sent_to;
} Pattern;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *locations;
static atomic_bool has_locations, has_grid_releases;
static History host_history; /* guarded by `lock` */

/* A bit for `scope`, and for each narrower one. Outside a cluster, that scope is the block's. */
static uint32_t scopes_within(const Actor *actor, unsigned scope) {
  uint32_t scopes = (2U << scope) - 1;
  return actor->block->cluster ? scopes : scopes & ~(1U << CUEMU_SCOPE_CLUSTER);
}

static bool reach_other_blocks(uint32_t scopes) { return scopes != 1U << CUEMU_SCOPE_BLOCK; }

static Audience audience_of(const Actor *actor, unsigned scope) {
  if (scope == CUEMU_SCOPE_SYSTEM) return scope;
  if (scope == CUEMU_SCOPE_DEVICE) return (Audience)actor->task->record->device * SCOPES + scope;
  const BlockOrder *block = actor->block;
  return (Audience)(scope == CUEMU_SCOPE_BLOCK ? block->actor : block->cluster->actors[0]) *
             SCOPES +
         scope;
}

static void release(const Actor *actor, uint32_t scopes, History *into) {
  if (reach_other_blocks(scopes)) {
    if (!has_grid_releases) has_grid_releases = true;
    actor->block->private_chunks.count = 0;
  }
  if (scopes >> CUEMU_SCOPE_DEVICE) clock_join(&into->strong, actor->task->predecessors);
  order_release_into(actor->block, actor->rank, into);
}

static void replace_each(History *by_scope, uint32_t scopes, const History *history) {
  EACH_BIT(scope, scopes) {
    history_clear(&by_scope[scope]);
    history_join(&by_scope[scope], history);
  }
}

void order_fence(const Actor *actor, unsigned scope, unsigned order) {
  ThreadOrder *thread = actor_thread(actor);
  uint32_t scopes = scopes_within(actor, scope);
  EACH_BIT(within, order & CUEMU_ACQUIRE ? scopes : 0) {
    history_join(&thread->acquired, &thread->pending[within]);
    history_clear(&thread->pending[within]);
  }
  if (order & CUEMU_RELEASE) {
    History now = {0};
    release(actor, scopes, &now);
    replace_each(thread->released, scopes, &now);
    history_clear(&now);
    actor->block->used_scopes |= scopes;
  }
  lock_note_fence(actor, scope, order);
}

void order_fence_inits(const Actor *actor) {
  uint32_t scopes = scopes_within(actor, CUEMU_SCOPE_CLUSTER);
  History all = {0};
  release(actor, scopes, &all);
  history_clear(&all);
  EACH_BIT(scope, scopes) {
    clock_raise(&actor_thread(actor)->released[scope].strong, inits_key(actor->block->actor),
                actor->block->last_fence);
  }
  actor->block->used_scopes |= scopes;
}

/* Finds `wanted` in the tree. With `create`, adds a copy of it if it is not there. */
static void *look_up(void **tree, const void *wanted, size_t size, bool create,
                     int (*compare)(const void *, const void *)) {
  void **found = tfind(wanted, tree, compare);
  if (found || !create) return found ? *found : NULL;
  void *entry = memcpy(emu_alloc(size), wanted, size);
  if (!tsearch(entry, tree, compare)) emu_fail("out of memory");
  return entry;
}

static int compare_locations(const void *left, const void *right) {
  const Location *a = left, *b = right;
  int order = three_way((uintptr_t)a->address, (uintptr_t)b->address);
  return order ? order : three_way(a->audience, b->audience);
}

static Location *location_at(const void *address, Audience audience, bool create) {
  Location wanted = {.address = address, .audience = audience};
  Location *location = look_up(&locations, &wanted, sizeof wanted, create, compare_locations);
  if (create && !has_locations) has_locations = true;
  return location;
}

static History *released_at(const void *address, Audience audience, bool create) {
  Location *location = location_at(address, audience, create);
  return location ? &location->released : NULL;
}

static int compare_patterns(const void *left, const void *right) {
  const Pattern *a = left, *b = right;
  int order = three_way((uintptr_t)a->address, (uintptr_t)b->address);
  return order ? order : three_way(a->rank, b->rank);
}

static Pattern *pattern_at(const Actor *actor, const void *address, bool create) {
  Pattern **last = &actor_thread(actor)->last_pattern;
  if (*last && (*last)->address == address) return *last;
  Pattern wanted = {.address = address, .rank = actor->rank};
  Pattern *found =
      look_up(&actor->block->patterns, &wanted, sizeof wanted, create, compare_patterns);
  return found ? *last = found : NULL;
}

static bool is_unordered_sender(const TaskOrder *task, uint32_t serial) {
  const TaskRecord *sender = serial == task->record->serial ? NULL : task_record(serial);
  return sender && !task_follows(task, sender);
}

static void receive(const Actor *actor, const Signal *signal, unsigned scope) {
  const Location *location = location_at(signal->address, audience_of(actor, scope), false);
  if (!location) return;
  const History *released = signal->tests_phase ? &location->before_phase : &location->released;
  ThreadOrder *thread = actor_thread(actor);
  actor->block->uses_clocks = true;
  if (is_unordered_sender(actor->task, location->sender))
    handover_add(actor->task->record, released);
  if (signal->order & CUEMU_ACQUIRE) {
    const Pattern *pattern = pattern_at(actor, signal->address, false);
    history_join(&thread->acquired, released);
    if (pattern) history_join(&thread->acquired, &pattern->seen[scope]);
    return;
  }
  actor->block->used_scopes |= 1U << scope;
  history_join_weakly(&thread->acquired, released);
  (signal->is_volatile ? history_join_weakly : history_join)(&thread->pending[scope], released);
  if (!signal->is_volatile)
    history_join(&pattern_at(actor, signal->address, true)->seen[scope], released);
}

/* `pending` is what the sender has read without a fence of its own. Its writer did fence it, so on
 * a GPU it is passed on too, though the memory model does not promise that. */
static void send(const Actor *actor, const Signal *signal, Audience audience,
                 const History *history, const History *pending) {
  Location *location =
      location_at(signal->address, audience, history->strong || !history_is_empty(pending));
  if (!location) return;
  History *released = &location->released;
  if (history->strong) location->sender = actor->task->record->serial;
  if (!signal->reads) history_clear(released); /* only read-modify-writes continue a sequence */
  (signal->is_volatile ? history_join_weakly : history_join)(released, history);
  history_join_weakly(released, pending);
}

static void renew_pattern(const Actor *actor, Pattern *pattern, uint32_t scopes) {
  History now = {0};
  release(actor, scopes, &now);
  replace_each(pattern->released, scopes, &now);
  history_clear(&now);
  pattern->tick = actor->block->last_fence;
  pattern->sent_to =
      reach_other_blocks(scopes)
          ? NULL
          : released_at(pattern->address, audience_of(actor, CUEMU_SCOPE_BLOCK), true);
  replace_each(&pattern->acquired, 1, &actor_thread(actor)->acquired);
}

static bool has_learned_since(const Actor *actor, const Pattern *pattern) {
  const BlockOrder *block = actor->block;
  const History *acquired = &actor_thread(actor)->acquired;
  return acquired->strong != pattern->acquired.strong || acquired->weak != pattern->acquired.weak ||
         acquired->fenced != pattern->acquired.fenced || block->has_lane_syncs ||
         larger(block->epoch, block->warp_syncs[actor->rank / WARP_SIZE]) > pattern->tick;
}

/* A thread that releases to its block again, and has learned nothing in between, has only its own
 * tick to add. Each asynchronous copy that reports to an mbarrier is such a release. No other
 * worker can reach what it changes, so it needs no lock. */
static bool repeat_release(const Actor *actor, const Signal *signal) {
  Pattern *pattern = actor_thread(actor)->last_pattern;
  bool only_releases = signal->order == CUEMU_RELEASE && signal->reads && signal->writes &&
                       signal->ignores_result && !signal->may_lock && !actor->block->has_locked;
  if (!only_releases || !pattern || pattern->address != signal->address || !pattern->sent_to ||
      reach_other_blocks(scopes_within(actor, signal->scope)) || has_learned_since(actor, pattern))
    return false;
  uint64_t key = thread_key(actor->block->actor, actor->rank);
  /* A store may have ended the sequence. */
  if (clock_get(pattern->sent_to->strong, key) != pattern->tick) return false;
  pattern->tick = order_release_tick(actor->block, actor->rank);
  clock_raise(&pattern->sent_to->strong, key, pattern->tick);
  return true;
}

static void publish(const Actor *actor, const Signal *signal, uint32_t scopes) {
  ThreadOrder *thread = actor_thread(actor);
  unsigned unguarded = lock_unguarded_scope(actor, signal);
  bool releases = signal->order & CUEMU_RELEASE;
  Pattern *pattern = pattern_at(actor, signal->address, releases);
  if (releases)
    renew_pattern(actor, pattern, scopes);
  else if (pattern && pattern->sent_to) /* repeat_release leaves this for whoever needs it */
    clock_raise(&pattern->released[CUEMU_SCOPE_BLOCK].strong,
                thread_key(actor->block->actor, actor->rank), pattern->tick);
  EACH_BIT(scope, scopes) {
    History history = {0};
    if (pattern) history_join(&history, &pattern->released[scope]);
    if (!releases) history_join(&history, &thread->released[scope]);
    if ((unsigned)scope >= unguarded && history.strong) lock_weaken(actor, &history);
    send(actor, signal, audience_of(actor, scope), &history, &thread->pending[scope]);
    history_clear(&history);
  }
  /* A store ends the sequence for the threads beyond its scope too. */
  EACH_BIT(scope, signal->reads ? 0 : scopes_within(actor, CUEMU_SCOPE_SYSTEM) & ~scopes) {
    send(actor, signal, audience_of(actor, scope), &(History){0}, &(History){0});
  }
}

static void end_phase_for(const void *barrier, Audience audience) {
  Location *location = location_at(barrier, audience, false);
  if (location) replace_each(&location->before_phase, 1, &location->released);
}

/* Any block of the cluster may have arrived, and any may end the phase. */
static void end_phase(const Actor *actor, const void *barrier) {
  const ClusterOrder *cluster = actor->block->cluster;
  end_phase_for(barrier, audience_of(actor, cluster ? CUEMU_SCOPE_CLUSTER : CUEMU_SCOPE_BLOCK));
  for (uint32_t i = 0; cluster && i < cluster->count; i++)
    end_phase_for(barrier, (Audience)cluster->actors[i] * SCOPES + CUEMU_SCOPE_BLOCK);
}

static void signal_from_thread(const Actor *actor, const Signal *signal) {
  uint32_t scopes = scopes_within(actor, signal->scope);
  bool learns = signal->reads && (!signal->ignores_result || signal->order & CUEMU_ACQUIRE);
  EACH_BIT(scope, learns ? scopes : 0) receive(actor, signal, scope);
  if (signal->writes) publish(actor, signal, scopes);
  if (signal->ends_phase) end_phase(actor, signal->address);
}

/* The host's processor keeps its accesses in order, so it counts as always fenced. */
static void signal_from_host(const Actor *actor, const Signal *signal) {
  const History *released =
      signal->reads ? released_at(signal->address, CUEMU_SCOPE_SYSTEM, false) : NULL;
  if (released) (signal->is_volatile ? history_join_weakly : history_join)(&host_history, released);
  if (!signal->writes) return;
  has_grid_releases = true;
  clock_raise(&host_history.strong, block_key(HOST_ACTOR), ticks_now());
  send(actor, signal, CUEMU_SCOPE_SYSTEM, &host_history, &(History){0});
}

static bool may_pass_anything(const Actor *actor, const Signal *signal) {
  bool sends = signal->writes && (!actor->block || signal->order & CUEMU_RELEASE ||
                                  actor_thread(actor)->released[CUEMU_SCOPE_BLOCK].strong);
  return sends || atomic_load_explicit(&has_locations, memory_order_relaxed);
}

void order_signal(const Actor *actor, const Signal *signal) {
  if (actor->block && repeat_release(actor, signal)) return;
  if (may_pass_anything(actor, signal)) {
    pthread_mutex_lock(&lock);
    if (actor->block)
      signal_from_thread(actor, signal);
    else
      signal_from_host(actor, signal);
    pthread_mutex_unlock(&lock);
  }
  if (actor->block && (signal->may_lock || actor->block->has_locked))
    lock_note_signal(actor, signal);
}

bool order_is_idle(const BlockOrder *block) {
  return !block->uses_clocks && !block->has_locked &&
         !atomic_load_explicit(&has_locations, memory_order_relaxed);
}

bool order_has_grid_releases(void) { return has_grid_releases; }

bool order_is_released_at(const Actor *actor, const void *address) {
  pthread_mutex_lock(&lock);
  bool is_released = released_at(address, CUEMU_SCOPE_SYSTEM, false);
  EACH_BIT(scope, actor->block ? scopes_within(actor, CUEMU_SCOPE_DEVICE) : 0) {
    is_released |= released_at(address, audience_of(actor, scope), false) != NULL;
  }
  pthread_mutex_unlock(&lock);
  return is_released;
}

static int compare_addresses(const void *left, const void *right) {
  const Location *a = left, *b = right;
  return three_way((uintptr_t)a->address, (uintptr_t)b->address);
}

bool order_has_release_at(const void *address) {
  if (!has_locations) return false;
  pthread_mutex_lock(&lock);
  bool is_released = tfind(&(Location){.address = address}, &locations, compare_addresses);
  pthread_mutex_unlock(&lock);
  return is_released;
}

History order_host_history(void) {
  History copy = {0};
  pthread_mutex_lock(&lock);
  history_join(&copy, &host_history);
  pthread_mutex_unlock(&lock);
  return copy;
}

static void free_pattern(void *entry) {
  Pattern *pattern = entry;
  for (int scope = 0; scope < SCOPES; scope++) {
    history_clear(&pattern->released[scope]);
    history_clear(&pattern->seen[scope]);
  }
  history_clear(&pattern->acquired);
  free(pattern);
}

void order_forget_patterns(BlockOrder *block) {
  if (!block->patterns) return;
  tdestroy(block->patterns, free_pattern);
  for (uint32_t rank = 0; rank < block->thread_count; rank++)
    block->threads[rank].last_pattern = NULL;
  block->patterns = NULL;
}

static void free_location(void *location) {
  history_clear(&((Location *)location)->released);
  history_clear(&((Location *)location)->before_phase);
  free(location);
}

void order_forget_signals(void) {
  has_grid_releases = false;
  if (!has_locations) return;
  pthread_mutex_lock(&lock);
  tdestroy(locations, free_location);
  locations = NULL;
  has_locations = false;
  history_clear(&host_history);
  handovers_forget();
  pthread_mutex_unlock(&lock);
}

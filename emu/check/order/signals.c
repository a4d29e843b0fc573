#include "emu/check/order/signals.h"
#include <pthread.h>
#include <search.h>

#define EVERY_BLOCK UINT32_MAX

/* What has been released through one address, to one block or to all. */
typedef struct {
  const void *address;
  uint32_t audience;
  History released;
} Location;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *locations;
static atomic_bool has_locations, has_grid_releases;
static History host_history; /* guarded by `lock` */

static void join_weakly(History *into, const History *other) {
  clock_join(&into->weak, other->strong);
  clock_join(&into->weak, other->weak);
}

static int level_of(unsigned scope) {
  return scope == CUEMU_SCOPE_BLOCK ? LEVEL_BLOCK : LEVEL_GRID;
}

static uint32_t audience_of(const Actor *actor, int level) {
  return level == LEVEL_BLOCK ? actor->block->actor : EVERY_BLOCK;
}

static void release(const Actor *actor, int level, History *into) {
  if (level == LEVEL_GRID && !has_grid_releases) has_grid_releases = true;
  if (level == LEVEL_GRID) actor->block->private_chunks.count = 0;
  order_release_into(actor->block, actor->rank, into);
}

void order_fence(const Actor *actor, unsigned scope, unsigned order) {
  ThreadOrder *thread = actor_thread(actor);
  for (int level = 0; order & CUEMU_ACQUIRE && level <= level_of(scope); level++) {
    history_join(&thread->acquired, &thread->pending[level]);
    history_clear(&thread->pending[level]);
  }
  if (!(order & CUEMU_RELEASE)) return;
  History now = {0};
  release(actor, level_of(scope), &now);
  for (int level = 0; level <= level_of(scope); level++) {
    history_clear(&thread->released[level]);
    history_join(&thread->released[level], &now);
  }
  history_clear(&now);
}

static int compare_locations(const void *left, const void *right) {
  const Location *a = left, *b = right;
  int order = three_way((uintptr_t)a->address, (uintptr_t)b->address);
  return order ? order : three_way(a->audience, b->audience);
}

static History *released_at(const void *address, uint32_t audience, bool create) {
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

static void receive(const Actor *actor, const Signal *signal, int level) {
  const History *released = released_at(signal->address, audience_of(actor, level), false);
  if (!released) return;
  ThreadOrder *thread = actor_thread(actor);
  actor->block->uses_clocks = true;
  if (signal->order & CUEMU_ACQUIRE) {
    history_join(&thread->acquired, released);
    return;
  }
  join_weakly(&thread->acquired, released);
  (signal->is_volatile ? join_weakly : history_join)(&thread->pending[level], released);
}

static bool is_empty(const History *history) { return !history->strong && !history->weak; }

/* `pending` is what the sender has read without a fence of its own. Its writer did fence it, so on
 * a GPU it is passed on too, though the memory model does not promise that. */
static void send(const Signal *signal, uint32_t audience, const History *history,
                 const History *pending) {
  History *released = released_at(signal->address, audience, history->strong || !is_empty(pending));
  if (!released) return;
  if (!signal->reads) history_clear(released); /* only read-modify-writes continue a sequence */
  (signal->is_volatile ? join_weakly : history_join)(released, history);
  join_weakly(released, pending);
}

static void signal_from_thread(const Actor *actor, const Signal *signal) {
  ThreadOrder *thread = actor_thread(actor);
  int widest = level_of(signal->scope);
  bool learns = signal->reads && (!signal->ignores_result || signal->order & CUEMU_ACQUIRE);
  for (int level = 0; learns && level <= widest; level++) receive(actor, signal, level);
  if (!signal->writes) return;
  History now = {0};
  if (signal->order & CUEMU_RELEASE) release(actor, widest, &now);
  for (int level = 0; level <= widest; level++)
    send(signal, audience_of(actor, level), now.strong ? &now : &thread->released[level],
         &thread->pending[level]);
  history_clear(&now);
}

/* The host's processor keeps its accesses in order, so it counts as always fenced. */
static void signal_from_host(const Signal *signal) {
  const History *released = signal->reads ? released_at(signal->address, EVERY_BLOCK, false) : NULL;
  if (released) (signal->is_volatile ? join_weakly : history_join)(&host_history, released);
  if (!signal->writes) return;
  has_grid_releases = true;
  clock_raise(&host_history.strong, block_key(HOST_ACTOR), ticks_now());
  send(signal, EVERY_BLOCK, &host_history, &(History){0});
}

void order_signal(const Actor *actor, const Signal *signal) {
  bool sends = signal->writes && (!actor->block || signal->order & CUEMU_RELEASE ||
                                  actor_thread(actor)->released[LEVEL_BLOCK].strong);
  if (!sends && !atomic_load_explicit(&has_locations, memory_order_relaxed)) return;
  pthread_mutex_lock(&lock);
  if (actor->block)
    signal_from_thread(actor, signal);
  else
    signal_from_host(signal);
  pthread_mutex_unlock(&lock);
}

bool order_has_grid_releases(void) { return has_grid_releases; }

bool order_is_released_at(const Actor *actor, const void *address) {
  pthread_mutex_lock(&lock);
  bool is_released = released_at(address, EVERY_BLOCK, false) ||
                     (actor->block && released_at(address, actor->block->actor, false));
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

static void free_location(void *location) {
  history_clear(&((Location *)location)->released);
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
  pthread_mutex_unlock(&lock);
}

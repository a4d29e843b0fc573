#include "emu/execute/weak/weak_memory.h"
#include "base/run_options.h"
#include "emu/check/check.h"
#include "emu/check/order/fence_order.h"
#include "emu/execute/weak/late_copies.h"
#include <string.h>

/* After this many, the store has reached every thread. So a spin ends under any strategy. */
enum { MOST_STALE_READS = 8 };

static uint32_t remembered_launch;
/* It is apart from the blocks' streams, so that stale reads leave the order of threads alone. */
static ChoiceStream stream;

void weak_forget(void) { stores_drop_all(); }
void weak_forget_range(const void *address, uint64_t size) { stores_drop_range(address, size); }

/* What another launch or the host has done in between is unknown. But a programmatic dependent
 * launch may miss the stores of the launch just before it, until it waits for that. */
static void follow_launch(const Actor *actor) {
  const TaskRecord *launch = actor->task->record;
  if (remembered_launch == launch->serial) return;
  if (!remembered_launch) stream = mix_bits(~emu_options.seed);
  bool may_overlap = actor->task->overlap && launch->previous == remembered_launch;
  if (!may_overlap || choose(CHOICE_EARLY_START, 2, &stream) == 0) stores_drop_all();
  remembered_launch = launch->serial;
}

static Versions all_before(unsigned version) { return (1U << version) - 1; }
static unsigned newest_of(const StoredLocation *location) { return location->count - 1U; }

/* The location that is exactly the access's, if memory still holds its newest value. Any other that
 * the access overlaps is dropped, since the access has seen a part of its newest value. */
static StoredLocation *location_of(const Access *access, const char *memory) {
  StoredLocation *location =
      stores_find(access->address, granule_part(access->address, access->size));
  if (location && !location->is_copy && location->address == access->address &&
      location->size == access->size &&
      memcmp(location->versions[newest_of(location)].bytes, memory, access->size) == 0)
    return location;
  stores_drop_range(access->address, access->size);
  return NULL;
}

static void drop_oldest(StoredLocation *location, unsigned count) {
  location->count -= count;
  memmove(location->versions, location->versions + count, location->count * sizeof(Version));
  for (unsigned at = 0; at < location->count; at++) location->versions[at].replaces >>= count;
}

static bool is_same_thread(Stamp a, Stamp b) {
  return stamp_thread(a) == stamp_thread(b) &&
         tick_owner(stamp_tick(a))->actor == tick_owner(stamp_tick(b))->actor;
}

/* A version with too many witnesses counts as visible to all. */
static void add_witness(StoredLocation *location, unsigned at, Stamp stamp) {
  Version *version = &location->versions[at];
  for (unsigned i = 0; i < version->witness_count; i++)
    if (is_same_thread(version->witnesses[i], stamp)) return;
  if (version->witness_count < MOST_WITNESSES) {
    version->witnesses[version->witness_count++] = stamp;
    return;
  }
  drop_oldest(location, at);
  for (unsigned later = 1; later < location->count; later++)
    location->versions[later].replaces |= 1;
}

/* `least` is the weakest order that makes a store visible. */
static bool is_visible(const Version *version, const Actor *actor, Order least) {
  for (unsigned i = 0; i < version->witness_count; i++)
    if (order_of(actor, version->witnesses[i]) >= least ||
        fence_order_covers(actor, version->witnesses[i]))
      return true;
  return false;
}

/* ---- Stores ---- */

static Versions replaced_by(const StoredLocation *location, const Access *access, bool is_update) {
  if (is_update) return all_before(location->count);
  Versions replaced = 1;
  for (unsigned at = 1; at < location->count; at++) {
    const Version *version = &location->versions[at];
    if ((version->is_strong && site_is_signal(access->site)) ||
        is_visible(version, &access->actor, WEAKLY_ORDERED))
      replaced |= 1U << at | version->replaces;
  }
  return replaced;
}

static void add_version(StoredLocation *location, const char *value) {
  location->versions[newest_of(location)].releases = order_has_release_at(location->address);
  if (location->count == MOST_VERSIONS) drop_oldest(location, 1);
  Version *version = &location->versions[location->count++];
  *version = (Version){0};
  memcpy(version->bytes, value, location->size);
  location->stale_reads = 0;
}

static void remember(const Access *access, const char *before, const char *after, bool is_update) {
  if (late_copy_write(access, before)) return;
  StoredLocation *location = location_of(access, before);
  bool changes = memcmp(before, after, access->size) != 0;
  if (!location && changes && granule_part(access->address, access->size) == access->size)
    location = stores_add(access->address, access->size, before);
  if (!location) return;
  if (changes) add_version(location, after);
  unsigned newest = newest_of(location);
  location->versions[newest].replaces |=
      replaced_by(location, access, is_update) & all_before(newest);
  location->versions[newest].is_strong |= site_is_signal(access->site);
  add_witness(location, newest, access->stamp);
}

bool weak_write(const Access *access) {
  follow_launch(&access->actor);
  if (late_copy_overtaken(access, &stream)) return false;
  late_copy_pass_on(access, &stream);
  remember(access, access->address, access->bytes, false);
  return true;
}

void weak_atomic_write(const Access *access, const char *before, bool is_update) {
  follow_launch(&access->actor);
  remember(access, before, access->address, is_update);
}

/* ---- Reads ---- */

/* The user's own atomic loads get only what the memory model promises. Other reads get a warning
 * where they rely on an idiom instead, and libraries are tested on GPUs, so for them it works. */
static Order least_order_for(const Access *access) {
  bool is_exact = access->kind == ACCESS_ATOMIC_READ && !(access->site->flags & SITE_LIBRARY);
  return is_exact ? ORDERED : WEAKLY_ORDERED;
}

/* The checker keeps only what the newest store to an address releases. So a read that could
 * acquire never gets an older store that releases anything. */
static Versions readable(const StoredLocation *location, const Access *access) {
  Versions found = all_before(location->count);
  for (unsigned at = location->count; at-- > 0 && found & all_before(newest_of(location));) {
    const Version *version = &location->versions[at];
    if (version->releases && site_is_signal(access->site)) found &= ~(1U << at);
    if (is_visible(version, &access->actor, least_order_for(access))) found &= ~version->replaces;
  }
  return found;
}

/* The host's reads leave no witnesses, so a thread that has heard from it sees everything. */
static bool follows_host(const Actor *actor) {
  const History *acquired = &actor_thread(actor)->acquired;
  return clock_get(acquired->strong, block_key(HOST_ACTOR)) ||
         clock_get(acquired->weak, block_key(HOST_ACTOR));
}

static unsigned choose_version(const StoredLocation *location, const Access *access) {
  unsigned versions[MOST_VERSIONS], count = 0;
  Versions found = readable(location, access);
  for (unsigned at = location->count; at-- > 0;)
    if (found >> at & 1) versions[count++] = at;
  if (count > 1 && follows_host(&access->actor)) count = 1;
  return versions[choose(CHOICE_STORE, count, &stream)];
}

bool weak_read(const Access *access, char *bytes, bool may_be_stale) {
  follow_launch(&access->actor);
  if (stores_are_empty()) return false;
  if (check_is_being_copied(access)) return may_be_stale && late_copy_read(access, bytes, &stream);
  if (may_be_stale && late_copy_misses_stores(access, bytes, &stream)) return true;
  StoredLocation *location = location_of(access, bytes);
  if (!location) return false;
  unsigned at = may_be_stale && location->stale_reads < MOST_STALE_READS
                    ? choose_version(location, access)
                    : newest_of(location);
  bool is_stale = at != newest_of(location);
  location->stale_reads += is_stale;
  memcpy(bytes, location->versions[at].bytes, access->size);
  if (at && location->versions[at].is_strong && site_is_signal(access->site))
    add_witness(location, at, access->stamp);
  return is_stale;
}

void weak_fence(unsigned scope, unsigned order) {
  Actor actor = check_running_actor();
  follow_launch(&actor);
  bool is_sequential = order == CUEMU_SEQ_CST && !stores_are_empty();
  if (is_sequential) fence_order_enter(&actor, scope);
  check_fence(scope, order);
  if (is_sequential) fence_order_leave(&actor, scope);
}

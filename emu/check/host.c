#include "emu/check/host.h"
#include "base/run_options.h"
#include "emu/check/arrivals.h"
#include "emu/check/faults/fault.h"
#include "emu/check/races/shadow.h"
#include "emu/memory/arena.h"
#include "emu/memory/locks.h"
#include <search.h>
#include <string.h>

_Thread_local CuemuSite *cuemu_call_site;
_Thread_local const CuemuSite *cuemu_library_caller;

Access access_by_task(TaskOrder *task, const Object *object, const char *address,
                      const CuemuSite *site, AccessKind kind) {
  if (!task->tick)
    task->tick = ticks_take_chunk(NULL, task->record->serial,
                                  task->record->kind == TASK_HOST ? HOST_ACTOR : NEW_ACTOR, 0);
  Stamp stamp = tick_stamp(task->tick) | host_site_number(site) |
                (kind >= ACCESS_ATOMIC_READ ? STAMP_ATOMIC : 0);
  return (Access){{task, NULL, 0}, object, address, 0, kind, stamp, site, NULL, false, NULL};
}

typedef struct {
  const CuemuSite *inner, *outer;
  CuemuSite combined;
} Attribution;

static int compare_attributions(const void *a, const void *b) {
  return memcmp(a, b, offsetof(Attribution, combined));
}

/* A site with the access of `site`, at the line of the user's call that led to it. */
static const CuemuSite *attributed(const CuemuSite *site) {
  static SpinLock lock;
  static void *known;
  const CuemuSite *outer = cuemu_library_caller;
  if (!(site->flags & SITE_LIBRARY) || !outer) return site;
  Attribution wanted = {site, outer, *outer};
  spin_lock(&lock);
  Attribution **found = tfind(&wanted, &known, compare_attributions);
  if (!found) {
    wanted.combined.access = site->access;
    wanted.combined.flags = site->flags & ~SITE_LIBRARY;
    found = tsearch(memcpy(emu_alloc(sizeof wanted), &wanted, sizeof wanted), &known,
                    compare_attributions);
  }
  const CuemuSite *combined = found ? &(*found)->combined : site;
  spin_unlock(&lock);
  return combined;
}

/* The checker hears of a read before the host makes it, so a kernel may set the flag in between.
 * The read is therefore repeated at the thread's next access, to pick up what that kernel released.
 */
static _Thread_local Signal last_poll;

static void receive_last_poll(TaskOrder *task) {
  if (!last_poll.address) return;
  SpinLock *lock = lock_address(last_poll.address);
  order_signal(&(Actor){task, NULL, 0}, &last_poll);
  unlock_address(lock);
  last_poll.address = NULL;
}

void check_host_access(TaskOrder *task, const Object *object, const char *address, uint64_t size,
                       const CuemuSite *site) {
  receive_last_poll(task);
  Access access = access_by_task(task, object, address, attributed(site), site->access);
  for (uint64_t at = 0; at < size; at += CUEMU_MAX_ACCESS) {
    Taint taints[CUEMU_MAX_ACCESS / 4] = {0};
    access.address = address + at;
    access.size = smaller(CUEMU_MAX_ACCESS, size - at);
    shadow_access(&access, taints);
  }
  bool is_volatile = site->flags & SITE_VOLATILE;
  if (!is_volatile && site->access < ACCESS_ATOMIC_READ) return;
  bool writes = site->access == ACCESS_WRITE || site->access == ACCESS_ATOMIC_WRITE;
  order_signal(&access.actor, &(Signal){address, site->access != ACCESS_WRITE, writes, is_volatile,
                                        CUEMU_SCOPE_SYSTEM, .order = CUEMU_ACQ_REL});
  if (site->access != ACCESS_WRITE)
    last_poll =
        (Signal){address, true, false, is_volatile, CUEMU_SCOPE_SYSTEM, .order = CUEMU_ACQ_REL};
  if (writes) task->tick = 0; /* what follows was not released */
}

HostVerdict check_host_bounds(const void *address, uint64_t *size, const CuemuSite *site,
                              Object *object) {
  if (!*size || !(arena_contains(address) || arena_may_be_registered(address)))
    return HOST_UNWATCHED;
  Region *region = arena_find(address);
  if (!arena_contains(address)) {
    if (!region) return HOST_UNWATCHED;
    /* Part of an object may be registered, and an access may go on beyond that. */
    *size = smaller(*size, region->fast.base + region->size - (const char *)address);
  }
  *object = region ? object_of_region(region) : (Object){.kind = OBJECT_UNALLOCATED};
  bool is_hidden = region && !region_is_host_visible(region);
  if (!is_hidden && object_admits(object, address, *size, false)) {
    if (region && region->has_taints && site->access == ACCESS_READ)
      check_arrival(place_on_host(attributed(site), NULL, "read"), NULL, region, address, *size);
    return HOST_ALLOWED;
  }
  Place place = place_on_host(attributed(site), NULL, access_name(site->access));
  (is_hidden ? fault_device_pointer : fault_report)(place, object, address, *size);
  return HOST_REFUSED;
}

void *cuemu_host_release(void *address, CuemuSite *site) {
  Region *region = arena_contains(address) ? arena_find(address) : NULL;
  /* Another file may replace operator delete with one for managed memory. */
  if (!region || (site->access == ACCESS_NONE && region_is_host_visible(region))) return address;
  Object object = object_of_region(region);
  fault_wrong_release(place_on_host(attributed(site), NULL, "free"), &object);
  return NULL;
}

void cuemu_host_names_symbol(const char *name, CuemuSite *site) {
  if (!emu_options.fast)
    fault_symbol_on_host(place_on_host(attributed(site), NULL, access_name(site->access)), name);
}

#include "emu/check/host.h"
#include "emu/check/access.h"
#include "emu/check/faults/fault.h"
#include "emu/check/taints.h"
#include "emu/execute/tasks/run.h"
#include <search.h>
#include <string.h>

_Thread_local CuemuSite *cuemu_call_site;
_Thread_local const CuemuSite *cuemu_library_caller;

static const CuemuSite *sites[CUEMU_MAX_SITES];
static atomic_uint site_count;

const CuemuSite *host_site(uint32_t number) { return sites[number]; }

/* Two threads may number one site twice, which does no harm. */
static uint32_t number_of(const CuemuSite *site) {
  if (!site) return 0;
  uint32_t *field = (uint32_t *)&site->number, number = __atomic_load_n(field, __ATOMIC_ACQUIRE);
  if (number || site_count >= CUEMU_MAX_SITES / 2) return number;
  number = ++site_count;
  sites[number] = site;
  __atomic_store_n(field, number, __ATOMIC_RELEASE);
  return number;
}

static Access access_by_task(Task *task, const Object *object, const char *address,
                             const CuemuSite *site, AccessKind kind) {
  if (!task->tick)
    task->tick = ticks_take_chunk(NULL, task->record.serial,
                                  task->record.kind == TASK_HOST ? HOST_ACTOR : NEW_ACTOR, 0);
  Stamp stamp =
      tick_stamp(task->tick) | number_of(site) | (kind >= ACCESS_ATOMIC_READ ? STAMP_ATOMIC : 0);
  return (Access){{task, NULL, NULL}, object, address, 0, kind, stamp, site, false};
}

/* ---- Copies and memsets ---- */

enum { COPIES_AFTER_A_LAUNCH = 4 };

/* A task that everything earlier precedes and everything later follows can race with nothing. */
static bool needs_stamps(const Task *task) { return !task->awaited || task->has_rivals; }

static bool is_initialised(const Region *region, const char *start, uint64_t size) {
  return !region->irregular &&
         (uint64_t)(start - region->fast.base) + size <= region->fast.initialised;
}

static bool extend_initialised(Region *region, const char *start, uint64_t size) {
  if (!is_initialised(region, start, 0)) return false;
  region->fast.initialised = larger(region->fast.initialised, start - region->fast.base + size);
  return true;
}

static Region *region_of_range(const char *start, uint64_t size) {
  Region *region = start ? arena_find_live(start) : NULL;
  return region && region_holds(region, start, size) ? region : NULL;
}

/* Correct programs copy partly written results too, so only two shapes are reported: nothing at
 * all, and an element for each thread of the last launch with less than a block's worth left over.
 */
static void check_whole_result(const TaskRecord *copy, Region *source) {
  Place place = place_on_host(copy->call_site, copy, "read");
  if (shadow_is_unwritten_from(source, 0)) {
    fault_nothing_to_copy(place, source);
    return;
  }
  const TaskRecord *launch = task_record(copy->previous);
  for (int steps = 0; launch && launch->kind != TASK_GRID; steps++)
    launch = steps < COPIES_AFTER_A_LAUNCH ? task_record(launch->previous) : NULL;
  if (!launch) return;
  uint64_t block = dim_volume(launch->block_dim), blocks = dim_volume(launch->grid_dim);
  for (uint64_t element = 1; element <= 16; element *= 2) {
    uint64_t count = source->size / element, threads = count / block * block;
    /* One spare element is usual, as after a scan. */
    if (source->size % element == 0 && count / block == blocks && count > threads + 1 &&
        shadow_is_written_at(source, threads * element - 1) &&
        shadow_is_unwritten_from(source, threads * element))
      fault_grid_falls_short(place, source, launch, count);
  }
}

void range_transfer(Task *task, const void *to, const void *from, uint64_t size) {
  if (emu_options.fast) return;
  Region *source = region_of_range(from, size), *target = region_of_range(to, size);
  /* The host can use what it is given in ways that we cannot follow. */
  bool passes_taints =
      source && target && !region_is_host_visible(target) && !is_initialised(source, from, size);
  if (source && !passes_taints && size == source->size && !origins_are_distrusted())
    check_whole_result(&task->record, source);
  if (!passes_taints && !needs_stamps(task)) source = NULL;
  if (target && !passes_taints && extend_initialised(target, to, size) && !needs_stamps(task))
    target = NULL;
  if (!source && !target) return;
  Object read_object = source ? object_of_region(source) : (Object){0};
  Object written_object = target ? object_of_region(target) : (Object){0};
  Access read = access_by_task(task, &read_object, from, task->record.call_site, ACCESS_READ);
  Access write = access_by_task(task, &written_object, to, task->record.call_site, ACCESS_WRITE);
  for (uint64_t at = 0; at < size; at += CUEMU_MAX_ACCESS) {
    Taint taints[CUEMU_MAX_ACCESS / 4];
    read.size = write.size = smaller(CUEMU_MAX_ACCESS, size - at);
    read.address = source ? (const char *)from + at : NULL;
    write.address = target ? (const char *)to + at : NULL;
    bool tainted = source && shadow_access(&read, taints) && passes_taints;
    if (target) shadow_access(&write, tainted ? taints : NULL);
  }
}

bool range_is_in_order(const void *start, uint64_t size, bool writes, const char *call,
                       const CuemuSite *site) {
  Region *region = arena_contains(start) ? arena_find(start) : NULL;
  if (!region) return !arena_contains(start);
  Object object = object_of_region(region);
  if (object_admits(&object, start, size, writes)) return true;
  if (!emu_options.fast)
    fault_report(place_on_host(site, &(TaskRecord){.name = call}, writes ? "write" : "read"),
                 &object, start, size);
  return false;
}

static _Thread_local struct {
  const CuemuSite *call, *allocated_at;
  const char *base;
  uint64_t size;
} host_buffers[2];

void cuemu_host_buffer(const CuemuSite *call, uint32_t is_destination, const char *base,
                       uint64_t size, const CuemuSite *allocated_at) {
  host_buffers[is_destination] = (__typeof__(*host_buffers)){call, allocated_at, base, size};
}

uint64_t range_within_host_buffer(const void *start, uint64_t size, bool writes, const char *call,
                                  const CuemuSite *site) {
  __auto_type buffer = host_buffers[writes];
  uint64_t offset = (uintptr_t)start - (uintptr_t)buffer.base;
  if (emu_options.fast || !buffer.base || buffer.call != site || arena_contains(start) ||
      offset > buffer.size || size <= buffer.size - offset)
    return size;
  fault_host_buffer(place_on_host(site, &(TaskRecord){.name = call}, writes ? "write" : "read"),
                    size, offset, buffer.size, buffer.allocated_at);
  return buffer.size - offset;
}

/* ---- The host's own code ---- */

static void *harmless_place(uint64_t size) {
  static _Thread_local char *scratch;
  static _Thread_local uint64_t capacity;
  /* An old one stays, since the same copy may still be reading it. */
  if (!scratch || size + CUEMU_MAX_ACCESS > capacity)
    scratch = emu_alloc(capacity = 2 * (size + CUEMU_MAX_ACCESS));
  char *aligned = scratch + -(uintptr_t)scratch % CUEMU_MAX_ACCESS;
  for (uint64_t at = 0; at < size; at += 4)
    memcpy(aligned + at, &(uint32_t){POISON}, smaller(4, size - at));
  return aligned;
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

/* We hear of a read before it is made, so a flag may be set in between. Its release is picked up at
 * the thread's next access. */
static _Thread_local Signal last_poll;

static void receive_last_poll(Task *task) {
  if (!last_poll.address) return;
  SpinLock *lock = access_lock_at(last_poll.address);
  order_signal(&(Actor){task, NULL, NULL}, &last_poll);
  access_unlock(lock);
  last_poll.address = NULL;
}

static void record(Task *task, const Object *object, const char *address, uint64_t size,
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
                                        CUEMU_SCOPE_SYSTEM, CUEMU_ACQ_REL, false});
  if (site->access != ACCESS_WRITE)
    last_poll =
        (Signal){address, true, false, is_volatile, CUEMU_SCOPE_SYSTEM, CUEMU_ACQ_REL, false};
  if (writes) task->tick = 0; /* what follows was not released */
}

void *cuemu_host_access(void *address, uint64_t size, CuemuSite *site) {
  if (!size || !(arena_contains(address) || arena_may_be_registered(address))) return address;
  Region *region = arena_find(address);
  if (!arena_contains(address)) {
    if (!region) return address;
    /* Part of an object may be registered, and an access may go on beyond that. */
    size = smaller(size, region->fast.base + region->size - (char *)address);
  }
  Object object = region ? object_of_region(region) : (Object){.kind = OBJECT_UNALLOCATED};
  bool hidden = region && !region_is_host_visible(region);
  if (hidden || !object_admits(&object, address, size, false)) {
    Place place = place_on_host(attributed(site), NULL, access_name(site->access));
    (hidden ? fault_device_pointer : fault_report)(place, &object, address, size);
    return harmless_place(size);
  }
  if (current_task) {
    record(current_task, &object, address, size, site);
    return address;
  }
  Task *stretch = host_stretch_enter();
  if (!stretch) return address;
  record(stretch, &object, address, size, site);
  host_stretch_leave();
  if (site->flags & SITE_VOLATILE || site->access >= ACCESS_ATOMIC_READ) tasks_host_is_polling();
  return address;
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

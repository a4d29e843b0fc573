#include "emu/check/transfers.h"
#include "base/run_options.h"
#include "emu/check/arrivals.h"
#include "emu/check/faults/copy_fault.h"
#include "emu/check/faults/fault.h"
#include "emu/check/host.h"
#include "emu/check/races/shadow.h"
#include "emu/memory/arena.h"

/* A task that everything earlier precedes and everything later follows can race with nothing. */
static bool needs_stamps(const TaskOrder *task) { return !task->is_awaited || task->has_rivals; }

static bool is_initialised(const Region *region, const char *start, uint64_t size) {
  return !region->has_taints &&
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

/* Without a source, `filling` is what each CUEMU_MAX_ACCESS bytes will hold, or NULL. */
static void transfer(TaskOrder *task, const void *to, const void *from, uint64_t size,
                     const char *filling) {
  if (emu_options.fast) return;
  Region *source = region_of_range(from, size), *target = region_of_range(to, size);
  /* The host can use what it is given in ways that we cannot follow. */
  bool passes_taints =
      source && target && !region_is_host_visible(target) && !is_initialised(source, from, size);
  if (source && !passes_taints && !is_initialised(source, from, size))
    check_arrival(place_on_host(task->record->call_site, task->record, "read"), task->record,
                  source, from, size);
  if (!passes_taints && !needs_stamps(task)) source = NULL;
  if (target && !passes_taints && extend_initialised(target, to, size) && !needs_stamps(task)) {
    shadow_join_overwritten(target, (const char *)to - target->fast.base, size);
    target = NULL;
  }
  if (!source && !target) return;
  Object read_object = source ? object_of_region(source) : (Object){0};
  Object written_object = target ? object_of_region(target) : (Object){0};
  Access read = access_by_task(task, &read_object, from, task->record->call_site, ACCESS_READ);
  Access write = access_by_task(task, &written_object, to, task->record->call_site, ACCESS_WRITE);
  for (uint64_t at = 0; at < size; at += CUEMU_MAX_ACCESS) {
    Taint taints[CUEMU_MAX_ACCESS / 4];
    read.size = write.size = smaller(CUEMU_MAX_ACCESS, size - at);
    read.address = source ? (const char *)from + at : NULL;
    write.address = target ? (const char *)to + at : NULL;
    write.bytes = from ? (const char *)from + at : filling;
    bool tainted = source && shadow_access(&read, taints) && passes_taints;
    if (target) shadow_access(&write, tainted ? taints : NULL);
  }
}

void range_transfer(TaskOrder *task, const void *to, const void *from, uint64_t size) {
  transfer(task, to, from, size, NULL);
}

void range_read_in_part(TaskOrder *task, const char *from, uint64_t size) {
  Region *source = emu_options.fast || !needs_stamps(task) ? NULL : region_of_range(from, size);
  if (!source) return;
  Object object = object_of_region(source);
  Access read = access_by_task(task, &object, from, task->record->call_site, ACCESS_READ);
  for (uint64_t at = 0; at < size; at += CUEMU_MAX_ACCESS) {
    Taint taints[CUEMU_MAX_ACCESS / 4];
    read.address = from + at;
    read.size = smaller(CUEMU_MAX_ACCESS, size - at);
    shadow_access(&read, taints);
  }
}

void range_fill(TaskOrder *task, const void *to, uint64_t size, const void *value,
                uint32_t value_size) {
  char filling[CUEMU_MAX_ACCESS];
  for (size_t at = 0; at < sizeof filling; at++)
    filling[at] = ((const char *)value)[at % value_size];
  transfer(task, to, NULL, size, filling);
}

bool range_is_in_order(const void *start, uint64_t size, bool writes, const TaskRecord *call) {
  Region *region = arena_contains(start) ? arena_find(start) : NULL;
  if (!region) return !arena_contains(start);
  Object object = object_of_region(region);
  if (object_admits(&object, start, size, writes)) return true;
  if (emu_options.fast) return false;
  Place place = place_on_host(call->call_site, call, writes ? "write" : "read");
  bool overruns =
      !region->freed && object_holds(&object, start, 1) && !object_holds(&object, start, size);
  (overruns ? fault_copy_overrun : fault_report)(place, &object, start, size);
  return false;
}

static _Thread_local struct {
  const CuemuSite *call;
  HostBuffer buffer;
} described[2];

void cuemu_host_buffer(const CuemuSite *call, uint32_t is_destination, const char *base,
                       uint64_t size, const CuemuSite *allocated_at, const void *vector) {
  described[is_destination].call = call;
  described[is_destination].buffer = (HostBuffer){base, size, allocated_at, vector};
}

HostBuffer host_buffer_described(const void *start, bool writes, const CuemuSite *call) {
  HostBuffer buffer = described[writes].buffer;
  /* A call without a site must not be given what an earlier one has left. */
  bool matches = call && described[writes].call == call &&
                 (uintptr_t)start - (uintptr_t)buffer.base <= buffer.size;
  described[writes].call = NULL;
  return matches ? buffer : (HostBuffer){0};
}

/* cudaMemAdvise and prefetching. Managed memory never has to migrate here, so the hints are only
 * validated, and stored for cudaMemRangeGetAttribute. */
#include "base/run_options.h"
#include "emu/observe/profile/migration.h"
#include "runtime/core/capture.h"
#include "runtime/memory/memory.h"
#include <search.h>
#include <stdlib.h>

enum { PAGE = 4096 };

typedef struct {
  cudaMemLocation preferred, prefetched;
  unsigned accessors; /* a bit for each device, and then one for the host */
  bool is_read_mostly;
} Hints;

typedef struct {
  const Region *region;
  Hints pages[];
} Record;

typedef struct {
  Hints *first, *end;
} Pages;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *records;

static int compare_records(const void *a, const void *b) {
  return three_way((uintptr_t)((const Record *)a)->region, (uintptr_t)((const Record *)b)->region);
}

/* Needs the lock, and a range that has been checked. */
static Pages pages_of(const char *start, size_t bytes) {
  const Region *region = arena_find(start);
  Record **found = tfind(&(Record){region}, &records, compare_records);
  if (!found) {
    Record *record = emu_alloc(sizeof *record + (region->size / PAGE + 1) * sizeof(Hints));
    record->region = region;
    if (!(found = tsearch(record, &records, compare_records))) emu_fail("out of memory");
  }
  size_t offset = start - region->fast.base;
  return (Pages){&(*found)->pages[offset / PAGE],
                 &(*found)->pages[(offset + bytes - 1) / PAGE + 1]};
}

void managed_forget(const Region *region) {
  HOLD(&lock);
  Record **found = tfind(&(Record){region}, &records, compare_records);
  if (!found) return;
  Record *record = *found;
  tdelete(record, &records, compare_records);
  free(record);
}

static cudaError_t check_managed(const void *start, size_t bytes) {
  const Region *region = arena_find_live(start);
  REQUIRE(region && region->kind == MEMORY_MANAGED, cudaErrorInvalidValue,
          "the memory is not managed");
  REQUIRE(region_holds(region, start, bytes), cudaErrorInvalidValue,
          "the range leaves its allocation");
  return cudaSuccess;
}

static cudaError_t check_location(cudaMemLocation location) {
  REQUIRE(location.type >= cudaMemLocationTypeDevice &&
              location.type <= cudaMemLocationTypeHostNumaCurrent,
          cudaErrorInvalidValue, "the location has no type");
  return location.type == cudaMemLocationTypeDevice ? device_check_number(location.id)
                                                    : cudaSuccess;
}

static void advise(Hints *page, cudaMemoryAdvise advice, cudaMemLocation location) {
  unsigned bit = location.type == cudaMemLocationTypeDevice ? (unsigned)location.id : MAX_DEVICES;
  switch (advice) {
  case cudaMemAdviseSetReadMostly: page->is_read_mostly = true; break;
  case cudaMemAdviseUnsetReadMostly: page->is_read_mostly = false; break;
  case cudaMemAdviseSetPreferredLocation: page->preferred = location; break;
  case cudaMemAdviseUnsetPreferredLocation: page->preferred = (cudaMemLocation){0}; break;
  case cudaMemAdviseSetAccessedBy: page->accessors |= 1U << bit; break;
  case cudaMemAdviseUnsetAccessedBy: page->accessors &= ~(1U << bit); break;
  }
}

cudaError_t cudaMemAdvise(const void *start, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  API_BEGIN();
  REQUIRE(bytes, cudaErrorInvalidValue, "the size is 0");
  TRY(check_managed(start, bytes));
  REQUIRE(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy,
          cudaErrorInvalidValue, "%d is not a cudaMemoryAdvise", (int)advice);
  bool names_a_place =
      advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
  if (names_a_place) TRY(check_location(location));
  HOLD(&lock);
  for (Pages pages = pages_of(start, bytes); pages.first < pages.end; pages.first++)
    advise(pages.first, advice, location);
  return cudaSuccess;
}

/* A prefetch or an attach has nothing to do here, but like any work it orders the legacy stream
 * with the blocking streams. */
static cudaError_t submit_nothing(cudaStream_t handle) {
  Stream *stream;
  TRY(stream_find_for_work(handle, &stream));
  if (stream->capture) return capture_refuse(stream);
  stream_join_default(stream);
  return cudaSuccess;
}

/* Only a profiler has to know when the pages would move. */
static cudaError_t submit_prefetch(const void *start, size_t bytes, cudaMemLocation location,
                                   cudaStream_t handle) {
  TRY(submit_nothing(handle));
  if (!emu_options.timeline) return cudaSuccess;
  Stream *stream;
  TRY(stream_find(handle, &stream));
  Side side = location.type == cudaMemLocationTypeDevice ? SIDE_DEVICE : SIDE_HOST;
  stream_submit(stream, migration_prefetch_task(api_task_record(TASK_WORK), start, bytes, side));
  return cudaSuccess;
}

#undef cudaMemPrefetchAsync /* the header's macro chooses between two signatures */
cudaError_t cudaMemPrefetchAsync(const void *start, size_t bytes, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  API_BEGIN();
  REQUIRE_FLAGS(flags, 0);
  REQUIRE(bytes, cudaErrorInvalidValue, "the size is 0");
  TRY(check_managed(start, bytes));
  TRY(check_location(location));
  TRY(submit_prefetch(start, bytes, location, stream));
  HOLD(&lock);
  for (Pages pages = pages_of(start, bytes); pages.first < pages.end; pages.first++)
    pages.first->prefetched = location;
  return cudaSuccess;
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void *start, size_t bytes,
                                     unsigned flags) {
  API_BEGIN();
  Stream *stream;
  TRY(check_managed(start, bytes));
  TRY(stream_find(handle, &stream));
  REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
              flags == cudaMemAttachSingle,
          cudaErrorInvalidValue, "0x%x is not a way to attach", flags);
  REQUIRE(flags != cudaMemAttachSingle || !stream->is_legacy, cudaErrorInvalidValue,
          "memory cannot be attached to the legacy stream alone");
  return submit_nothing(handle);
}

/* ---- Reading back ---- */

static cudaMemLocation if_same(cudaMemLocation a, cudaMemLocation b) {
  return a.type == b.type && a.id == b.id ? a : (cudaMemLocation){0};
}

static Hints common_hints(const void *start, size_t bytes) {
  HOLD(&lock);
  Pages pages = pages_of(start, bytes);
  Hints all = *pages.first;
  for (const Hints *page = pages.first; page < pages.end; page++)
    all =
        (Hints){if_same(all.preferred, page->preferred), if_same(all.prefetched, page->prefetched),
                all.accessors & page->accessors, all.is_read_mostly && page->is_read_mostly};
  return all;
}

static int number_of(cudaMemLocation location) {
  return location.type == cudaMemLocationTypeDevice ? location.id
         : location.type                            ? cudaCpuDeviceId
                                                    : cudaInvalidDeviceId;
}

static void list_accessors(unsigned accessors, int *list, size_t capacity) {
  size_t count = 0;
  EACH_BIT(bit, accessors)
  if (count < capacity) list[count++] = bit == MAX_DEVICES ? cudaCpuDeviceId : (int)bit;
  while (count < capacity) list[count++] = cudaInvalidDeviceId;
}

cudaError_t cudaMemRangeGetAttribute(void *value, size_t value_bytes,
                                     cudaMemRangeAttribute attribute, const void *start,
                                     size_t bytes) {
  API_BEGIN();
  bool is_list = attribute == cudaMemRangeAttributeAccessedBy;
  REQUIRE_POINTER(value);
  REQUIRE(bytes, cudaErrorInvalidValue, "the size is 0");
  REQUIRE(is_list ? value_bytes && value_bytes % sizeof(int) == 0 : value_bytes == sizeof(int),
          cudaErrorInvalidValue, "the attribute does not take %zu bytes", value_bytes);
  TRY(check_managed(start, bytes));
  Hints hints = common_hints(start, bytes);
  const int values[] = {[cudaMemRangeAttributeReadMostly] = hints.is_read_mostly,
                        [cudaMemRangeAttributePreferredLocation] = number_of(hints.preferred),
                        [cudaMemRangeAttributeLastPrefetchLocation] = number_of(hints.prefetched),
                        [cudaMemRangeAttributePreferredLocationType] = hints.preferred.type,
                        [cudaMemRangeAttributePreferredLocationId] = number_of(hints.preferred),
                        [cudaMemRangeAttributeLastPrefetchLocationType] = hints.prefetched.type,
                        [cudaMemRangeAttributeLastPrefetchLocationId] =
                            number_of(hints.prefetched)};
  REQUIRE(attribute > 0 && attribute < COUNT_OF(values), cudaErrorInvalidValue,
          "there is no attribute %d", (int)attribute);
  *(int *)value = values[attribute];
  if (is_list) list_accessors(hints.accessors, value, value_bytes / sizeof(int));
  return cudaSuccess;
}

cudaError_t cudaMemRangeGetAttributes(void **values, size_t *value_bytes,
                                      cudaMemRangeAttribute *attributes, size_t count,
                                      const void *start, size_t bytes) {
  API_BEGIN();
  REQUIRE(values && value_bytes && attributes, cudaErrorInvalidValue, "a list is null");
  for (size_t i = 0; i < count; i++)
    TRY(cudaMemRangeGetAttribute(values[i], value_bytes[i], attributes[i], start, bytes));
  return cudaSuccess;
}

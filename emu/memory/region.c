#include "emu/memory/region.h"
#include "abi/cells.h"
#include "abi/lines.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/memory/address_space.h"
#include <pthread.h>

static uint64_t stamp_bytes(uint64_t size) { return round_up(size, 32) * 2 + 64; }

static uint64_t line_bytes(uint64_t size) { return (size / LINE_BYTES + 1) * sizeof(CuemuLine); }

uint64_t region_shadow_size(uint64_t size) {
  return line_bytes(size) + stamp_bytes(size) * (2 + 8 + 2);
}

void region_set_shadow(Region *region, char *shadow) {
  uint64_t part = stamp_bytes(region->size);
  region->fast.lines = (CuemuLine *)shadow;
  shadow += line_bytes(region->size);
  region->fast.writes = (Stamp *)shadow;
  region->fast.reads = (Stamp *)(shadow + part);
  region->byte_writes = byte_writes_of(&region->fast);
  region->byte_reads = byte_reads_of(&region->fast);
  region->taints = (Taint *)(shadow + 10 * part);
}

uint64_t region_word_shadow_size(uint64_t size) { return line_bytes(size) + 2 * stamp_bytes(size); }

void region_map_byte_shadow(Region *region) {
  static pthread_mutex_t mapping = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mapping);
  uintptr_t start = round_up((uintptr_t)region->byte_writes, os_page_size()),
            end = (uintptr_t)region->fast.lines + region_shadow_size(region->size);
  if (region->lacks_byte_shadow && start < end)
    address_space_map((void *)start, end - start, "the checks of single bytes");
  region->lacks_byte_shadow = false;
  pthread_mutex_unlock(&mapping);
}

static uint64_t writable_prefix(const Region *region) {
  if (!region->rights) return region->size;
  uint64_t bytes = 0;
  while (bytes < region->size && region->rights[bytes / MAPPING_GRANULE] == RIGHTS_READ_WRITE)
    bytes += MAPPING_GRANULE;
  return bytes;
}

static void add_closers(Region *region, int closers) {
  static SpinLock lock;
  spin_lock(&lock);
  region->closers += closers;
  __atomic_store_n(&region->fast.open_bytes,
                   region->freed || region->closers ? 0 : writable_prefix(region),
                   __ATOMIC_RELAXED);
  spin_unlock(&lock);
}

void region_close(Region *region) { add_closers(region, 1); }

void region_reopen(Region *region) { add_closers(region, -1); }

void region_update_open_bytes(Region *region) { add_closers(region, 0); }

void region_set_freed(Region *region, bool is_freed, const CuemuSite *site) {
  /* Whoever sees the region as freed goes on to read the site, so that is stored first. */
  region->freed_at = site;
  region->freed = is_freed;
  region_update_open_bytes(region);
}

Rights region_rights(const Region *region, const char *start, uint64_t size) {
  Rights least = RIGHTS_READ_WRITE;
  uint64_t first = start - region->fast.base;
  for (uint64_t at = first / MAPPING_GRANULE;
       region->rights && size && at * MAPPING_GRANULE < first + size; at++)
    least = smaller(least, region->rights[at]);
  return least;
}

static bool is_write_cell(const Region *region, const Stamp *cell) {
  return (uint64_t)(cell - region->fast.writes) <= region->size / 4 ||
         (uint64_t)(cell - region->byte_writes) < region->size + 4;
}

void region_sift_lists(Region *region, bool (*keeps)(StampList *list)) {
  if (!atomic_load_explicit(&region->lists, memory_order_relaxed)) return;
  for (StampList *list = atomic_exchange(&region->lists, NULL), *next; list; list = next) {
    next = list->next;
    if (keeps && as_list(*list->cell) == list && keeps(list)) {
      list->next = atomic_exchange(&region->lists, list);
      continue;
    }
    if (region->kind >= MEMORY_SHARED)
      *list->cell = 0;
    else if (as_list(*list->cell) == list)
      *list->cell = is_write_cell(region, list->cell) ? LONG_AGO : 0;
    ARRAY_CLEAR(&list->stamps);
    free(list);
  }
}

void region_drop_lists(Region *region) { region_sift_lists(region, NULL); }

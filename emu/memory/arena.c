#include "emu/memory/arena.h"
#include "base/invariant.h"
#include "base/kinds.h"
#include "base/os.h"
#include "base/run_options.h"
#include "base/util.h"
#include "emu/memory/address_space.h"
#include <pthread.h>
#include <stdlib.h>

#define GRANULE ((uint64_t)1 << ARENA_GRANULE_SHIFT)
#define LEAST_GAP (GRANULE / 4)
/* A fixed place makes printed pointers the same from run to run. */
#define PREFERRED_BASE ((uintptr_t)0x2000 << 32)
#define LARGEST_ARENA ((uint64_t)1 << 44)
#define SMALLEST_ARENA ((uint64_t)1 << 33)

enum {
  REMEMBERED_FREES = 8192,
  PAGE = 4096,
  HUGE_PAGE = 2 << 20,
  MAPPED_MARGIN = 64 << 10, /* unchecked code reads a little beside its arrays */
  ALIGNMENT = 512           /* what cudaMalloc gives */
};

typedef struct {
  Region *first, *last;
  size_t count;
} RegionList;

CuemuArena cuemu_arena;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static RegionList live, freed, registered;
static uint64_t next_granule, bytes_in_use;
/* Under a limit on addresses the arena is only a range that nothing else uses, since the system
 * hands out addresses from the top down. Each allocation maps what it needs of it. */
static bool maps_on_demand;
/* How many registered ranges touch a page, by a hash of its number. */
static atomic_uint registered_pages[1 << 14];

static void list_append(RegionList *list, Region *region) {
  region->previous = list->last;
  region->next = NULL;
  *(list->last ? &list->last->next : &list->first) = region;
  list->last = region;
  list->count++;
}

static void list_remove(RegionList *list, Region *region) {
  *(region->previous ? &region->previous->next : &list->first) = region->next;
  *(region->next ? &region->next->previous : &list->last) = region->previous;
  list->count--;
}

static atomic_uint *page_count_of(uintptr_t address) {
  return &registered_pages[address / PAGE % COUNT_OF(registered_pages)];
}

bool arena_may_be_registered(const void *address) { return *page_count_of((uintptr_t)address); }

/* Host code has one range test, so it watches all memory while any is registered. */
static void count_registered(const Region *region, int change) {
  uintptr_t start = (uintptr_t)region->fast.base;
  for (uintptr_t page = start / PAGE * PAGE; page < start + region->size; page += PAGE)
    *page_count_of(page) += change;
  if (!emu_options.fast)
    __atomic_store_n(&cuemu_arena.watched, registered.count ? UINTPTR_MAX : cuemu_arena.size,
                     __ATOMIC_RELAXED);
}

static void open_arena(uintptr_t base, uint64_t size) {
  cuemu_arena.directory =
      address_space_reserve(size / GRANULE * sizeof(CuemuRegion *), "device memory");
  cuemu_arena.base = base;
  cuemu_arena.size = size;
  cuemu_arena.watched = emu_options.fast ? 0 : size;
}

/* Before the program has threads, which read cuemu_arena without a lock. */
__attribute__((constructor(102))) static void start_arena(void) {
  bool is_limited = os_address_limit() != UINT64_MAX;
  for (uint64_t size = LARGEST_ARENA; !is_limited && size >= SMALLEST_ARENA; size /= 2) {
    char *start = os_reserve(PREFERRED_BASE, size + GRANULE);
    if (!start) continue;
    open_arena(round_up((uintptr_t)start, GRANULE), size);
    return;
  }
  maps_on_demand = true;
  open_arena(PREFERRED_BASE, LARGEST_ARENA);
}

static void map_region(Region *region) {
  address_space_map(region->fast.base - MAPPED_MARGIN, region->size + 2 * (uint64_t)MAPPED_MARGIN,
                    "device memory");
  if (emu_options.fast) return;
  address_space_map(region->fast.lines, region_word_shadow_size(region->size),
                    "the checks of device memory");
  region->lacks_byte_shadow = true;
}

static void set_directory(const Region *region, Region *entry) {
  for (uint64_t i = 0; i < region->granules; i++)
    __atomic_store_n(&cuemu_arena.directory[region->first_granule + i], (CuemuRegion *)entry,
                     __ATOMIC_RELEASE);
}

static char *span_start(const Region *region) {
  return (char *)(cuemu_arena.base + region->first_granule * GRANULE);
}

static void forget_oldest_free(void) {
  Region *oldest = freed.first;
  list_remove(&freed, oldest);
  set_directory(oldest, NULL);
  free(oldest->claims);
  free(oldest->rights);
  free(oldest->residence);
  free(oldest);
}

/* Goes round the arena, so that an address is reused as late as possible. */
static bool find_granules(Region *region) {
  uint64_t total = cuemu_arena.size / GRANULE, run = 0;
  for (uint64_t tried = 0; tried < total + region->granules; tried++) {
    if (next_granule == total) next_granule = run = 0;
    run = cuemu_arena.directory[next_granule++] ? 0 : run + 1;
    if (run == region->granules) {
      region->first_granule = next_granule - run;
      return true;
    }
  }
  return false;
}

static bool place(Region *region) {
  /* The gap grows with the allocation, as do the indices that go wrong. */
  uint64_t gap = round_up(larger(LEAST_GAP, 2 * region->size), HUGE_PAGE);
  uint64_t shadow_at = 2 * gap + round_up(region->size, HUGE_PAGE);
  uint64_t span = shadow_at + region_shadow_size(region->size) + PAGE;
  region->granules = round_up(span, GRANULE) / GRANULE;
  while (!find_granules(region)) {
    if (!freed.count) return false;
    while (freed.count) forget_oldest_free();
  }
  /* Staggered, so that equal indices of different arrays fall into different cache sets. */
  region->fast.base =
      span_start(region) + gap + (region->rights ? 0 : region->first_granule % 7 * ALIGNMENT);
  region_set_shadow(region,
                    span_start(region) + shadow_at + 2048 + 64 * (region->first_granule % 29));
  if (maps_on_demand) map_region(region);
  if (region->size >= 2 * (uint64_t)HUGE_PAGE && region->kind != MEMORY_HEAP) {
    os_prefer_huge_pages(span_start(region) + gap, round_up(region->size, HUGE_PAGE));
    os_prefer_huge_pages(span_start(region) + shadow_at, region_word_shadow_size(region->size));
  }
  set_directory(region, region);
  return true;
}

static Region *region_new(uint64_t size, MemoryKind kind, const CuemuSite *site) {
  Region *region = emu_alloc(sizeof *region);
  region->size = region->fast.open_bytes = size;
  region->kind = kind;
  region->allocated_at = site;
  /* The host can write some memory in ways that we do not see. Where reads of unwritten memory are
   * not to be reported, they need not take the slow path either. */
  if (region_is_host_visible(region) || emu_options.disabled >> KIND_GLOBAL_UNINIT & 1)
    region->fast.initialised = size;
  return region;
}

uint64_t arena_capacity(void) { return smaller(os_physical_memory(), cuemu_arena.size / 64); }

uint64_t arena_bytes_in_use(void) {
  pthread_mutex_lock(&lock);
  uint64_t bytes = bytes_in_use;
  pthread_mutex_unlock(&lock);
  return bytes;
}

/* Frees the region and returns NULL if there is no room. */
static Region *add_region(Region *region) {
  uint64_t size = region->size;
  pthread_mutex_lock(&lock);
  bool placed = size <= arena_capacity() - bytes_in_use && place(region);
  if (placed) {
    bytes_in_use += size;
    list_append(&live, region);
  }
  pthread_mutex_unlock(&lock);
  if (placed) return region;
  free(region->rights);
  free(region);
  return NULL;
}

Region *arena_allocate(uint64_t size, MemoryKind kind, const CuemuSite *site) {
  return add_region(region_new(size, kind, site));
}

Region *arena_reserve(uint64_t size, const CuemuSite *site) {
  Region *region = region_new(size, MEMORY_DEVICE, site);
  region->rights = emu_alloc(size / MAPPING_GRANULE);
  region_update_open_bytes(region);
  return add_region(region);
}

void arena_free(Region *region, const CuemuSite *site) {
  pthread_mutex_lock(&lock);
  region_drop_lists(region);
  if (region->kind == MEMORY_REGISTERED) {
    list_remove(&registered, region);
    count_registered(region, -1);
    os_unreserve(region->fast.lines, region_shadow_size(region->size));
    free(region->claims);
    free(region);
  } else {
    /* A pool may have marked its region as freed already. */
    INVARIANT(bytes_in_use >= region->size);
    region_set_freed(region, true, site);
    bytes_in_use -= region->size;
    (maps_on_demand ? os_unreserve : os_discard)(span_start(region), region->granules * GRANULE);
    list_remove(&live, region);
    list_append(&freed, region);
    if (freed.count > REMEMBERED_FREES) forget_oldest_free();
  }
  pthread_mutex_unlock(&lock);
}

static Region *find_registered(const char *start, uint64_t size) {
  for (Region *region = registered.first; region; region = region->next)
    if (start < region->fast.base + region->size && region->fast.base < start + size) return region;
  return NULL;
}

Region *arena_register(void *start, uint64_t size, const CuemuSite *site) {
  pthread_mutex_lock(&lock);
  Region *region = NULL;
  if (!find_registered(start, size)) {
    char *shadow =
        address_space_reserve(region_shadow_size(size), "the checks of registered memory");
    region = region_new(size, MEMORY_REGISTERED, site);
    region->fast.base = start;
    region_set_shadow(region, shadow);
    list_append(&registered, region);
    count_registered(region, 1);
  }
  pthread_mutex_unlock(&lock);
  return region;
}

Region *arena_find(const void *address) {
  Region *region;
  if (arena_contains(address)) {
    region = arena_entry(address);
    return region && region->find_part ? region->find_part(address) : region;
  }
  if (!arena_may_be_registered(address)) return NULL;
  pthread_mutex_lock(&lock);
  region = find_registered(address, 1);
  pthread_mutex_unlock(&lock);
  return region;
}

Region *arena_find_live(const void *address) {
  Region *region = arena_find(address);
  return region && !region->freed && region_holds(region, address, 1) ? region : NULL;
}

bool arena_holds_constant(const void *address) {
  const Region *region = arena_contains(address) ? arena_find(address) : NULL;
  return region && region->variable && region->variable->kind == VARIABLE_CONSTANT;
}

void arena_each_live(void (*visit)(Region *region, void *context), void *context) {
  pthread_mutex_lock(&lock);
  for (Region *region = live.first; region; region = region->next) visit(region, context);
  for (Region *region = registered.first; region; region = region->next) visit(region, context);
  pthread_mutex_unlock(&lock);
}

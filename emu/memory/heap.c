/* The heap is one region, cut into slots. Each allocation is a region of its own with an empty slot
 * on either side. Allocation goes round, so that freed memory stays known as freed for long. */
#include "emu/memory/heap.h"
#include "abi/lines.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/memory/address_space.h"
#include "emu/memory/arena.h"
#include <pthread.h>
#include <string.h>

enum {
  SLOT = 32,
  DEFAULT_LIMIT = 8 << 20,
  ROOM_FACTOR = 4, /* for the gaps, and against fragmentation */
  OVERHEAD = 48    /* that each allocation is charged */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Region *whole, **owners, *unused_records;
static uint64_t limit = DEFAULT_LIMIT, in_use, slot_count, next_slot;

static uint64_t slots_for(uint64_t size) { return round_up(size, SLOT) / SLOT + 2; }
static uint64_t first_slot(const Region *part) {
  return (part->fast.base - whole->fast.base) / SLOT - 1;
}

static Region *find_part(const char *address) {
  uint64_t slot = ((uintptr_t)address - (uintptr_t)whole->fast.base) / SLOT;
  return slot < slot_count ? __atomic_load_n(&owners[slot], __ATOMIC_ACQUIRE) : NULL;
}

static void set_owner(const Region *part, Region *owner) {
  for (uint64_t i = 0; i < slots_for(part->size); i++)
    __atomic_store_n(&owners[first_slot(part) + i], owner, __ATOMIC_RELEASE);
}

/* Records are reused and never freed, since a faulty kernel may be looking at one. */
static void forget(Region *part) {
  set_owner(part, NULL);
  part->next = unused_records;
  unused_records = part;
}

static bool open_heap(void) {
  if (whole) return true;
  slot_count = limit / SLOT * ROOM_FACTOR + 1;
  whole = arena_allocate(slot_count * SLOT, MEMORY_HEAP, NULL);
  if (!whole) return false;
  owners = address_space_reserve(slot_count * sizeof(Region *), "the device heap");
  whole->fast.open_bytes = 0;
  whole->find_part = find_part;
  return true;
}

/* Leaves next_slot at the end of the run. */
static bool find_slots(uint64_t count) {
  for (uint64_t tried = 0, run = 0; tried < slot_count + count; tried++) {
    if (next_slot == slot_count) next_slot = run = 0;
    const Region *owner = owners[next_slot++];
    run = owner && !owner->freed ? 0 : run + 1;
    if (run == count) return true;
  }
  return false;
}

static Region *carve(uint64_t size, const CuemuSite *site, bool checked) {
  uint64_t first = next_slot - slots_for(size), offset = (first + 1) * SLOT;
  for (uint64_t slot = first; slot < next_slot; slot++)
    if (owners[slot]) forget(owners[slot]);
  Region *part = unused_records ? unused_records : emu_alloc(sizeof *part);
  unused_records = part->next;
  *part = (Region){.fast = {.base = whole->fast.base + offset,
                            .writes = whole->fast.writes + offset / 4,
                            .reads = whole->fast.reads + offset / 4,
                            .lines = line_at(&whole->fast, offset)},
                   .size = size,
                   .kind = MEMORY_HEAP,
                   .allocated_at = site,
                   .byte_writes = whole->byte_writes + offset,
                   .byte_reads = whole->byte_reads + offset,
                   .taints = whole->taints + offset,
                   .whole = whole};
  if (checked) {
    memset(part->fast.writes, 0, (size + 3) / 4 * sizeof(Stamp));
    memset(part->fast.reads, 0, (size + 3) / 4 * sizeof(Stamp));
  }
  set_owner(part, part);
  return part;
}

void *heap_allocate(size_t bytes, const CuemuSite *site, bool is_checked) {
  Region *part = NULL;
  pthread_mutex_lock(&lock);
  if (bytes <= limit && in_use + bytes + OVERHEAD <= limit && open_heap() &&
      find_slots(slots_for(bytes))) {
    part = carve(bytes, site, is_checked);
    in_use += bytes + OVERHEAD;
  }
  pthread_mutex_unlock(&lock);
  return part ? part->fast.base : NULL;
}

bool heap_free(void *pointer, const CuemuSite *site, const CuemuSite **first_freed_at) {
  pthread_mutex_lock(&lock);
  Region *part = whole ? find_part(pointer) : NULL;
  if (part && part->fast.base != pointer) part = NULL;
  bool is_live = part && !part->freed;
  *first_freed_at = part ? part->freed_at : NULL;
  if (is_live) {
    part->freed = true;
    part->freed_at = site;
    in_use -= part->size + OVERHEAD;
  }
  pthread_mutex_unlock(&lock);
  return is_live;
}

void heap_each_live(void (*visit)(Region *)) {
  pthread_mutex_lock(&lock);
  for (uint64_t slot = 0; in_use && slot < slot_count; slot++) {
    Region *part = owners[slot];
    if (part && !part->freed && slot == first_slot(part)) visit(part);
  }
  pthread_mutex_unlock(&lock);
}

uint64_t heap_limit(void) { return limit; }

bool heap_set_limit(uint64_t bytes) {
  pthread_mutex_lock(&lock);
  bool unused = !whole;
  if (unused) limit = bytes;
  pthread_mutex_unlock(&lock);
  return unused;
}

void heap_reset(void) {
  pthread_mutex_lock(&lock);
  if (whole) {
    for (uint64_t slot = 0; slot < slot_count; slot++)
      if (owners[slot]) forget(owners[slot]);
    whole->find_part = NULL;
    arena_free(whole, NULL);
    os_unreserve((void *)owners, slot_count * sizeof(Region *));
  }
  whole = NULL;
  in_use = next_slot = slot_count = 0;
  limit = DEFAULT_LIMIT;
  pthread_mutex_unlock(&lock);
}

#include "emu/memory/residence.h"
#include "base/util.h"

enum { GRANULE_BYTES = 64 << 10, LARGEST_GROUP = 32 };

static SpinLock lock;
static Migration host_faults;

static uint64_t granule_count(const Region *region) {
  return round_up(region->size, GRANULE_BYTES) / GRANULE_BYTES;
}

static void move(Region *region, uint64_t first, uint64_t end, Side side, Migration *total) {
  for (uint64_t at = first; at < smaller(end, granule_count(region)); at++) {
    Side from = atomic_exchange(&region->residence[at], side);
    if (from != side && from != SIDE_NONE)
      total->bytes += smaller(GRANULE_BYTES, region->size - at * GRANULE_BYTES);
  }
}

static bool is_mostly_on(const Region *region, uint64_t first, uint64_t count, Side side) {
  uint64_t there = 0;
  for (uint64_t at = first; at < smaller(first + count, granule_count(region)); at++)
    there += region->residence[at] == side;
  return 2 * there > count;
}

static void fault(Region *region, uint64_t granule, Side side, Migration *total) {
  total->faults++;
  move(region, granule, granule + 1, side, total);
  for (uint64_t count = LARGEST_GROUP; count > 1; count /= 2) {
    uint64_t first = granule / count * count;
    if (!is_mostly_on(region, first, count, side)) continue;
    move(region, first, first + count, side, total);
    return;
  }
}

static void lock_region(Region *region) {
  spin_lock(&lock);
  if (!region->residence) region->residence = emu_alloc(granule_count(region));
}

void residence_fault(Region *region, uint64_t offset, uint64_t size, Side side, Migration *total) {
  if (!size || offset >= region->size) return;
  uint64_t first = offset / GRANULE_BYTES,
           last = (offset + smaller(size, region->size - offset) - 1) / GRANULE_BYTES;
  /* Host code comes here at every access. */
  if (first == last && region->residence && region->residence[first] == side) return;
  lock_region(region);
  for (uint64_t granule = first; granule <= last; granule++)
    if (region->residence[granule] != side) fault(region, granule, side, total);
  spin_unlock(&lock);
}

void residence_prefetch(Region *region, uint64_t offset, uint64_t size, Side side,
                        Migration *total) {
  lock_region(region);
  move(region, offset / GRANULE_BYTES, round_up(offset + size, GRANULE_BYTES) / GRANULE_BYTES, side,
       total);
  spin_unlock(&lock);
}

void residence_host_touches(Region *region, const void *address, uint64_t size) {
  if (region && region->kind == MEMORY_MANAGED)
    residence_fault(region, (const char *)address - region->fast.base, size, SIDE_HOST,
                    &host_faults);
}

Migration residence_take_host_faults(void) {
  spin_lock(&lock);
  Migration taken = host_faults;
  host_faults = (Migration){0};
  spin_unlock(&lock);
  return taken;
}

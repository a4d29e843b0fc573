#include "emu/execute/weak/stores.h"
#include "base/util.h"
#include "emu/check/order/fence_order.h"
#include "emu/memory/address_space.h"
#include <string.h>

enum { MOST_LOCATIONS = 1 << 15, BUCKETS = 1 << 15 };

/* Locations are handed out in order, and are reused only once all have been dropped together. */
static struct {
  StoredLocation *buckets[BUCKETS];
  StoredLocation locations[MOST_LOCATIONS];
} *table;
static uint32_t used;

static StoredLocation **bucket_of(const char *address) {
  return &table->buckets[mix_bits((uintptr_t)address / GRANULE) % BUCKETS];
}

bool stores_are_empty(void) { return !used; }

StoredLocation *stores_find(const char *address, uint32_t size) {
  StoredLocation *location = used ? *bucket_of(address) : NULL;
  while (location &&
         (location->address >= address + size || address >= location->address + location->size))
    location = location->next;
  return location;
}

StoredLocation *stores_add(const char *address, uint32_t size, const char *value) {
  if (!table) table = address_space_reserve(sizeof *table, "the history of stores");
  if (used == MOST_LOCATIONS) stores_drop_all();
  StoredLocation *location = &table->locations[used++], **bucket = bucket_of(address);
  *location = (StoredLocation){.address = address, .size = size, .count = 1, .next = *bucket};
  memcpy(location->versions[0].bytes, value, size);
  return *bucket = location;
}

void stores_drop(StoredLocation *location) {
  StoredLocation **link = bucket_of(location->address);
  while (*link != location) link = &(*link)->next;
  *link = location->next;
}

void stores_drop_range(const char *address, uint64_t size) {
  for (uint32_t part; used && size; address += part, size -= part) {
    part = granule_part(address, size);
    for (StoredLocation *location; (location = stores_find(address, part));) stores_drop(location);
  }
}

void stores_drop_all(void) {
  if (!used) return;
  while (used) *bucket_of(table->locations[--used].address) = NULL;
  fence_order_forget();
}

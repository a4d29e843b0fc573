/* stores.h: the last few values of the locations that a launch has stored to.
 *
 * Memory itself always holds a location's newest value. The table only adds older ones, so it is
 * always right to drop a location, or all of them. What is dropped never depends on where memory
 * was mapped, since a seed has to replay exactly. Only random schedules use the table, and they run
 * on one worker. */
#ifndef CUEMU_EXECUTE_WEAK_STORES_H
#define CUEMU_EXECUTE_WEAK_STORES_H
#include "abi/abi.h"

/* A location lies within one aligned granule, and overlaps no other location. */
enum { GRANULE = 16, MOST_VERSIONS = 4, MOST_WITNESSES = 4 };

/* A set of one location's versions, with a bit for each. */
typedef uint8_t Versions;

typedef struct {
  char bytes[GRANULE];
  /* The accesses that stored this value, or observed it in PTX's sense. The oldest version may have
   * none. */
  Stamp witnesses[MOST_WITNESSES];
  uint8_t witness_count;
  Versions replaces; /* those before it in coherence order, which is only partial */
  bool is_strong;    /* an atomic or a volatile store wrote it */
  bool releases;     /* a reader may acquire from it; known once it is no longer the newest */
} Version;

typedef struct StoredLocation {
  const char *address;
  uint8_t size;
  uint8_t count;       /* of versions; the last is the newest */
  uint8_t stale_reads; /* since the last store */
  bool is_copy;        /* an asynchronous copy has overwritten its only version */
  Version versions[MOST_VERSIONS];
  struct StoredLocation *next;
} StoredLocation;

/* Some location that overlaps these bytes, which lie within one granule; or NULL. */
StoredLocation *stores_find(const char *address, uint32_t size);
/* For bytes that no location overlaps. `value` becomes its only version. */
StoredLocation *stores_add(const char *address, uint32_t size, const char *value);
void stores_drop(StoredLocation *location);
/* Drops every location that overlaps these bytes. */
void stores_drop_range(const char *address, uint64_t size);
void stores_drop_all(void);
bool stores_are_empty(void);

/* How many of these bytes lie in the granule of the first. */
static inline uint32_t granule_part(const char *address, uint64_t size) {
  uint32_t room = GRANULE - (uintptr_t)address % GRANULE;
  return size < room ? size : room;
}

#endif

/* atomic_log.h: the atomics of a run under --order, as its report lists them. */
#ifndef CUEMU_ATOMIC_LOG_H
#define CUEMU_ATOMIC_LOG_H
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_LOGGED_ATOMICS = 1024 };

/* A set of atomics, by their positions in the log. */
typedef struct {
  uint64_t bits[MOST_LOGGED_ATOMICS / 64];
} AtomicSet;

static inline void atomic_set_add(AtomicSet *set, size_t at) {
  set->bits[at / 64] |= 1ULL << at % 64;
}
static inline bool atomic_set_has(const AtomicSet *set, size_t at) {
  return set->bits[at / 64] >> at % 64 & 1;
}
static inline void atomic_set_join(AtomicSet *set, const AtomicSet *other) {
  for (size_t i = 0; i < MOST_LOGGED_ATOMICS / 64; i++) set->bits[i] |= other->bits[i];
}

/* --order names a thread as LAUNCH.BLOCK.THREAD, each counted from 0. */
typedef struct {
  uint64_t launch, block, rank;
} ThreadName;

static inline bool is_same_thread(ThreadName a, ThreadName b) {
  return a.launch == b.launch && a.block == b.block && a.rank == b.rank;
}

typedef struct {
  ThreadName thread;
  uint32_t site;
  uint32_t owner;       /* the block whose shared memory it accesses, or 0 */
  uint64_t word, words; /* its address and its size, in units of 4 bytes */
  uint64_t group;       /* it commutes with the others of this group, unless that is 0 */
  bool is_load;
  bool waits;      /* its site has SITE_ONLY_WAITS */
  bool is_futile;  /* such a one that changed nothing, and that its thread then tried again */
  AtomicSet after; /* what happens before it, leaving aside what it acquires itself */
} LoggedAtomic;

json_t *logged_atomic_json(const LoggedAtomic *atomic);
/* False if `json` is no such thing. */
bool logged_atomic_parse(const json_t *json, LoggedAtomic *atomic);

#endif

/* access.h: one access to shared or global memory, as the checker and observers see it. */
#ifndef CUEMU_CHECK_RACES_ACCESS_H
#define CUEMU_CHECK_RACES_ACCESS_H
#include "emu/check/faults/repeats.h"
#include "emu/check/order/happens_before.h"

typedef struct {
  Actor actor;
  const Object *object;
  const char *address;
  uint32_t size; /* at most CUEMU_MAX_ACCESS */
  AccessKind kind;
  Stamp stamp;
  const CuemuSite *site;
  Repeats *repeats;  /* where its findings may be counted; or NULL */
  bool keeps_value;  /* a write of what the memory holds already */
  const char *bytes; /* what a write is about to store; or NULL */
} Access;

static inline bool kind_writes(AccessKind kind) {
  return kind == ACCESS_WRITE || kind == ACCESS_ATOMIC_WRITE;
}

/* Whether the site is one that threads can signal each other with. */
static inline bool site_is_signal(const CuemuSite *site) {
  return site && (site->flags & SITE_VOLATILE || site->access >= ACCESS_ATOMIC_READ);
}

/* The accessing thread's number within its whole grid. */
static inline uint64_t access_thread(const Access *access) {
  return access->actor.block->rank * MAX_THREADS + access->actor.rank;
}

/* The number that stands for a site of host code in a stamp. */
uint32_t host_site_number(const CuemuSite *site);
/* These two return NULL once the stamp's task is forgotten. `actor` is whoever asks. */
const TaskRecord *stamp_task(const Actor *actor, Stamp stamp);
const CuemuSite *stamp_source(const Actor *actor, Stamp stamp);

/* Only while the access is being made, since the place includes the calls that its thread is in. */
Place place_of_access(const Access *access);
Place place_of_stamp(const TaskRecord *task, Stamp stamp, const char *access);

#endif

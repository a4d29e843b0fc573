/* step_log.h: each thread's accesses and backward jumps, for --banks.
 *
 * An observer that heard of every access would close the fast paths. So compiled code appends the
 * common steps itself, once the observer has shown it a step of the same site and object. All
 * others go through the slow path to emu/observe/banks/requests.h, which also reads the log. */
#ifndef CUEMU_STEP_LOG_H
#define CUEMU_STEP_LOG_H
#include "abi/abi.h"

typedef enum { STEP_LOOP, STEP_GLOBAL, STEP_SHARED, STEP_OUTCOME } StepKind;

/* Lanes whose next steps have equal keys make them together. */
typedef union {
  struct {
    uint32_t site;
    uint32_t path : 24; /* the calls that the thread is in; 0 for none */
    uint32_t kind : 2, is_store : 1, width : 5;
  };
  uint64_t bits;
} StepKey;

typedef struct {
  StepKey key;
  uint64_t address; /* for STEP_LOOP, how many jumps in a row */
} Step;

/* One thread's steps that are yet to be read. */
typedef struct {
  Step *end, *limit;
  /* A step at this site or a later one ends a loop, whose last jumps then have to be dropped. */
  uint32_t ceiling;
  Step *first;
} StepLane;

/* How to log an access of `size` bytes at one site, if it lies within `span` bytes from `start`. */
typedef struct {
  StepKey key;
  uint64_t start, span, origin; /* a step's address counts from `origin` */
  uint32_t size, pieces;        /* a bit for each piece of the key's width that makes a step */
  uint32_t *visits;             /* to the site, by thread; NULL if they are not counted */
} StepRule;

enum { STEP_RULES = 512, MOST_PIECES = CUEMU_MAX_ACCESS / 4 };

typedef struct StepLog {
  StepLane lanes[MAX_THREADS];
  StepRule rules[STEP_RULES]; /* by site, modulo their number */
  uint32_t most_visits;       /* a thread's later visits to a site are only counted */
} StepLog;

/* These two are about the running thread, and return false if the observer has to hear of the step.
 * The outcome of a branch is logged as an access of 0 bytes at the address 0. */
static inline bool step_log_access(StepLog *log, const char *address, uint32_t size,
                                   uint32_t site) {
  const StepRule *rule = &log->rules[site % STEP_RULES];
  StepLane *lane = &log->lanes[cuemu_now.thread->rank];
  Step *end = lane->end;
  if (rule->key.site != site || rule->size != size ||
      (uintptr_t)address - rule->start >= rule->span)
    return false;
  if (!rule->pieces) return true;
  uint32_t *visits = rule->visits ? rule->visits + cuemu_now.thread->rank : NULL;
  if (visits && *visits >= log->most_visits) {
    ++*visits;
    return true;
  }
  if (cuemu_now.thread->depth || site >= lane->ceiling || end >= lane->limit) return false;
  if (visits) ++*visits;
  uint64_t logged = (uintptr_t)address - rule->origin;
  for (uint32_t pieces = rule->pieces;; logged += rule->key.width) {
    *end = (Step){rule->key, logged};
    end += pieces & 1;
    if (__builtin_expect(!(pieces >>= 1), 1)) break;
  }
  lane->end = end;
  lane->ceiling = UINT32_MAX;
  return true;
}

static inline bool step_log_jump(StepLog *log, uint32_t site) {
  StepLane *lane = &log->lanes[cuemu_now.thread->rank];
  StepKey key = {.site = site};
  if (cuemu_now.thread->depth || lane->end >= lane->limit) return false;
  if (site < lane->ceiling) {
    *lane->end++ = (Step){key, 1};
    lane->ceiling = site;
    return true;
  }
  bool repeats = lane->end > lane->first && lane->end[-1].key.bits == key.bits;
  if (repeats) lane->end[-1].address++;
  return repeats;
}

#endif

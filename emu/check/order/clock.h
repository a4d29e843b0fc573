/* clock.h: vector clocks with an entry for any of millions of threads.
 *
 * A clock maps a key to a tick, and changes only for whoever raises it. Clocks share structure, so
 * passing one on is free, and a join costs only as much as the two differ. NULL is the empty clock.
 */
#ifndef CUEMU_CLOCK_H
#define CUEMU_CLOCK_H
#include <stdbool.h>
#include <stdint.h>

typedef struct Clock Clock;

Clock *clock_retain(Clock *clock);
/* Releases `*clock`, and leaves it empty. */
void clock_clear(Clock **clock);
/* 0 for a key that it lacks. */
uint64_t clock_get(const Clock *clock, uint64_t key);
/* Whether `clock` is at least as late as `other` in each entry that is later than `floor`. */
bool clock_covers(const Clock *clock, const Clock *other, uint64_t floor);
bool clock_all(const Clock *clock, bool (*holds)(uint64_t key, uint64_t tick));
/* These replace `*clock` by one whose entries are at least as late. */
void clock_raise(Clock **clock, uint64_t key, uint64_t tick);
void clock_join(Clock **clock, Clock *other);

/* What is known to have happened before some point. `strong` follows from the memory model. `weak`
 * adds what is ordered only by an idiom that GPUs honour and the memory model does not. `fenced`
 * orders nothing; see fence_order.h. */
typedef struct {
  Clock *strong, *weak, *fenced;
} History;

static inline void history_join(History *into, const History *other) {
  if (other->strong) clock_join(&into->strong, other->strong);
  if (other->weak) clock_join(&into->weak, other->weak);
  if (other->fenced) clock_join(&into->fenced, other->fenced);
}

static inline void history_join_weakly(History *into, const History *other) {
  clock_join(&into->weak, other->strong);
  clock_join(&into->weak, other->weak);
  if (other->fenced) clock_join(&into->fenced, other->fenced);
}

static inline bool history_is_empty(const History *history) {
  return !history->strong && !history->weak && !history->fenced;
}

static inline void history_clear(History *history) {
  if (history->strong) clock_clear(&history->strong);
  if (history->weak) clock_clear(&history->weak);
  if (history->fenced) clock_clear(&history->fenced);
}

/* Makes clocks quicker for the calling thread, which must last as long as the process. */
void clock_reuse_nodes(void);

#endif

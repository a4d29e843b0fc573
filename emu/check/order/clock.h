/* clock.h: vector clocks with an entry for any of millions of threads.
 *
 * A clock maps a key to a tick, and never changes. Clocks share structure, so passing one on is
 * free, and a join costs only as much as the two differ. NULL is the empty clock. */
#ifndef CUEMU_CLOCK_H
#define CUEMU_CLOCK_H
#include <stdint.h>

typedef struct Clock Clock;

Clock *clock_retain(Clock *clock);
/* Releases `*clock`, and leaves it empty. */
void clock_clear(Clock **clock);
/* 0 for a key that it lacks. */
uint64_t clock_get(const Clock *clock, uint64_t key);
/* These replace `*clock` by one whose entries are at least as late. */
void clock_raise(Clock **clock, uint64_t key, uint64_t tick);
void clock_join(Clock **clock, Clock *other);

#endif

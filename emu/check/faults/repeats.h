/* repeats.h: counting the occurrences of a known finding without taking its lock.
 *
 * One bad line may run a thousand million times. So each running block has its own tally of the
 * findings that it met last, and adds that to the findings when it ends. */
#ifndef CUEMU_CHECK_FAULTS_REPEATS_H
#define CUEMU_CHECK_FAULTS_REPEATS_H
#include "emu/report/finding.h"

/* Within one launch, equal occurrences belong to one finding. */
typedef struct {
  uint32_t site;
  uint32_t detail; /* whatever else tells findings at that site apart */
  const void *variable;
} Occurrence;

typedef struct {
  Occurrence occurrence;
  uint64_t thread;  /* whose occurrence the finding describes; an earlier thread's replaces it */
  Finding *finding; /* NULL if its kind is turned off */
  uint64_t count;
} RepeatTally;

/* For one launch. Zero is empty. */
typedef struct {
  RepeatTally tallies[32];
  bool has_counts;
} Repeats;

/* `thread` counts the threads of the whole grid. Returns true if the occurrence has been counted.
 * Otherwise the caller has to report it, and then call repeats_learn. Both take NULL for `repeats`,
 * and then every occurrence is reported. */
bool repeats_count(Repeats *repeats, uint64_t thread, Occurrence occurrence);
void repeats_learn(Repeats *repeats, uint64_t thread, Occurrence occurrence);
void repeats_flush(Repeats *repeats);

#endif

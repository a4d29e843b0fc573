/* fast_trial.h: finding out whether a kernel's scalar form beats its vectors.
 *
 * That depends on the processor's gathers and on the data, so each worker times a few blocks in
 * both forms now and then. The results are the same in either. */
#ifndef CUEMU_FAST_TRIAL_H
#define CUEMU_FAST_TRIAL_H
#include "abi/vectors.h"

typedef struct {
  const CuemuFastKernel *kernel;
  CuemuFastForm best;
  unsigned turns_left; /* of the trial that is going on */
  int64_t credit;      /* nanoseconds until the next one */
  double least[2];     /* nanoseconds per thread, by whether it is scalar */
} Trial;

typedef struct {
  Trial recent[16];
  unsigned oldest;
} Trials;

Trial *trial_of(Trials *trials, const CuemuFastKernel *kernel);
/* What to run next, and for how many threads at most: never less than a block's. */
CuemuFastForm trial_form(const Trial *trial);
uint64_t trial_most_threads(const Trial *trial);
void trial_record(Trial *trial, uint64_t threads, uint64_t nanoseconds);

#endif

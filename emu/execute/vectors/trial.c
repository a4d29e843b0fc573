#include "emu/execute/vectors/trial.h"
#include "base/os.h"
#include "base/util.h"
#include <math.h>

enum {
  TURNS = 4,
  THREADS_PER_TURN = 1024,
  /* Small programs never get as far as a trial, and so behave the same every time. */
  FIRST_CREDIT = 2 * MILLISECOND,
  CREDIT_PER_TRIAL_TIME = 50
};

/* Blocks differ, so scalar code has to win clearly. */
#define SCALAR_HANDICAP 1.15

Trial *trial_of(Trials *trials, const CuemuFastKernel *kernel) {
  for (size_t i = 0; i < COUNT_OF(trials->recent); i++)
    if (trials->recent[i].kernel == kernel) return &trials->recent[i];
  Trial *trial = &trials->recent[trials->oldest++ % COUNT_OF(trials->recent)];
  *trial = (Trial){.kernel = kernel, .best = FORM_VECTORS, .credit = FIRST_CREDIT};
  return trial;
}

CuemuFastForm trial_form(const Trial *trial) {
  if (!trial->turns_left) return trial->best;
  return trial->turns_left % 2 ? FORM_SCALAR : FORM_VECTORS;
}

uint64_t trial_most_threads(const Trial *trial) {
  return trial->turns_left ? THREADS_PER_TURN : UINT64_MAX;
}

void trial_record(Trial *trial, uint64_t threads, uint64_t nanoseconds) {
  if (!trial->turns_left) {
    trial->credit -= (int64_t)nanoseconds;
    if (trial->credit < 0)
      *trial = (Trial){trial->kernel, trial->best, TURNS, 0, {INFINITY, INFINITY}};
    return;
  }
  double *least = &trial->least[trial_form(trial) == FORM_SCALAR],
         each = (double)nanoseconds / (double)threads;
  if (each < *least) *least = each;
  if (--trial->turns_left) return;
  trial->best = SCALAR_HANDICAP * trial->least[1] < trial->least[0] ? FORM_SCALAR : FORM_VECTORS;
  /* By the least times, since a turn in which the worker lost its core says nothing. */
  trial->credit =
      (int64_t)(CREDIT_PER_TRIAL_TIME * (trial->least[0] + trial->least[1]) * (double)threads);
}

/* missing_wait.h: says which wait is missing between two tasks, and where it goes. */
#ifndef CUEMU_CHECK_FAULTS_MISSING_WAIT_H
#define CUEMU_CHECK_FAULTS_MISSING_WAIT_H
#include "emu/report/finding.h"

/* One side of a race. `site` is the task's call, or the access if the host's own code makes it. */
typedef struct {
  const TaskRecord *task;
  const CuemuSite *site;
} Side;

/* The program has submitted `first` before `second`, which does not wait for it. */
void explain_missing_wait(Finding *finding, Side first, Side second);

#endif

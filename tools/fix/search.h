/* search.h: repairing one finding after another, until none is left that a repair fits. */
#ifndef CUEMU_FIX_SEARCH_H
#define CUEMU_FIX_SEARCH_H
#include "tools/fix/trial.h"

typedef struct {
  Trial trial;        /* of the last revision. If it is clean, each optional statement is needed */
  GPtrArray *repairs; /* what was done, such as "adds a barrier" */
} Repaired;

Repaired search_repairs(Trial original);
/* Whether the report has the same finding. Each is of its own revision, so lines may have moved. */
bool trial_has_finding(const Trial *trial, const json_t *finding, const Revision *revision);

#endif

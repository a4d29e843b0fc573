/* search.h: repairing one finding after another, until none is left that a repair fits. */
#ifndef CUEMU_FIX_SEARCH_H
#define CUEMU_FIX_SEARCH_H
#include "base/formats/report_format.h"
#include "tools/fix/trial.h"
#include <string.h>

/* Returns the trial of the last revision. If it is clean, all its optional code is needed. */
Trial search_repairs(Trial original);

static inline bool is_error(const json_t *finding) {
  return strcmp(report_string(finding, "severity"), "error") == 0;
}
/* Whether it is a mistake of its own, and no consequence of another finding. */
static inline bool is_root(const json_t *finding) {
  return !json_is_integer(json_object_get(finding, "follows"));
}
/* Whether the report has the same finding. Each is of its own revision, so lines may have moved. */
bool trial_has_finding(const Trial *trial, const json_t *finding, const Revision *revision);

#endif

/* outcomes.h: the report of many runs of one program, grouped by exit status and output. */
#ifndef CUEMU_OUTCOMES_H
#define CUEMU_OUTCOMES_H
#include "base/options.h"
#include "tools/common/files.h"

json_t *outcomes_new(void);
/* Adds the findings and the outcomes of `other`. The result does not depend on the order of
 * additions. */
void outcomes_join(json_t *report, const json_t *other);
/* Prints it, and saves it where the options say. Returns the exit status that it calls for. */
int outcomes_conclude(json_t *report, const Options *options);

#endif

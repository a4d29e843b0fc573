/* abort.h: the faults that end a launch: a failed assert, a trap, a wild call and a stack overflow.
 */
#ifndef CUEMU_ABORT_H
#define CUEMU_ABORT_H
#include "emu/report/finding.h"

/* Reports, and sets the device's health. `condition` is NULL for a trap. The caller ends the
 * launch. */
void abort_report(Place place, const char *condition);

#endif

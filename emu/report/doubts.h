/* doubts.h: what this process has done that another schedule might do differently. */
#ifndef CUEMU_REPORT_DOUBTS_H
#define CUEMU_REPORT_DOUBTS_H
#include "abi/abi.h"
#include "base/doubts.h"
#include <jansson.h>

void doubt_note(Doubt doubt);
void doubts_note_launch(const CuemuKernel *kernel);
/* The report's `schedules`. */
json_t *doubts_json(void);

#endif

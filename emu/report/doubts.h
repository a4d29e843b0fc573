/* doubts.h: what this process has done that another schedule might do differently. */
#ifndef CUEMU_REPORT_DOUBTS_H
#define CUEMU_REPORT_DOUBTS_H
#include "abi/abi.h"
#include "base/doubts.h"
#include <jansson.h>

void doubt_note(Doubt doubt);
void doubts_note_launch(const CuemuKernel *kernel);
/* No check makes sure that other streams wait for an allocation in stream order. So it raises a
 * doubt once a task begins that is not ordered with all others. */
void doubts_note_stream_allocation(void);
void doubts_note_unordered_task(void);
/* The report's `schedules`. */
json_t *doubts_json(void);

#endif

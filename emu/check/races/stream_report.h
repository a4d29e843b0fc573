/* stream_report.h: the cause of a race between two tasks, or between a task and the host. */
#ifndef CUEMU_CHECK_RACES_STREAM_REPORT_H
#define CUEMU_CHECK_RACES_STREAM_REPORT_H
#include "emu/check/races/access.h"
#include "emu/report/finding.h"

/* Adds the cause and the help to an open finding, whose places are those of the two accesses. */
void explain_stream_race(Finding *finding, const Access *access, Stamp earlier);
/* One of the two accesses overwrites what the other's host thread meant it to read. */
void report_overwrite(const Access *access, Stamp earlier, bool earlier_writes);

#endif

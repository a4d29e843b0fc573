/* report.h: the findings, written out when the run ends. */
#ifndef CUEMU_REPORT_H
#define CUEMU_REPORT_H

/* Fails now, and not after a long run, if the JSON file cannot be written. */
void report_prepare(void);
/* Returns the exit status that the report calls for, or 0 to keep the program's. */
int report_write(void);

#endif

/* consequences.h: one mistake is one finding. The others that it brings about follow that one. */
#ifndef CUEMU_REPORT_CONSEQUENCES_H
#define CUEMU_REPORT_CONSEQUENCES_H
#include "emu/report/finding.h"

/* Sets `follows` in each of the findings, which are sorted as in the report. It always points to a
 * finding that follows none itself, and an error never follows a warning. */
void link_consequences(Finding **findings, size_t count);

#endif

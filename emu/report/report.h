/* report.h: this process's findings, printed as the run goes and saved when it ends. */
#ifndef CUEMU_REPORT_H
#define CUEMU_REPORT_H
#include "base/formats/journal.h"
#include "base/formats/report_format.h"
#include "emu/report/finding.h"

/* The run that this process is part of. Valid from before the program's own constructors. */
extern Journal report_journal;

/* Joins the run of an ancestor, or starts one. Fails if a report file may not be written. */
void report_prepare(void);
/* In a forked child: what was found so far is the parent's to report. */
void report_start_afresh(void);
/* From now on the report is incomplete until report_finish. */
void report_begin(void);

/* Enters a new finding in the journal. The findings are locked. */
void report_enter(const Finding *finding);
/* Prints the findings that have not been printed, and brings the files up to date. */
void report_print_new(CountWording wording);
/* Only brings the files up to date. */
void report_save_new(void);
/* Returns the findings that are new or have recurred since the last call, with their counts since
 * then. They are the caller's to judge, and no longer decide this process's exit status. */
json_t *report_take_findings(void);
/* From now on, only the findings that are never taken are printed, at the end. */
void report_keep_quiet(void);
void report_count_leak(uint64_t bytes);

typedef struct {
  bool is_complete, has_failed;
  bool is_bystander; /* a forked child that had no device; it only inherited what was observed */
} Ending;

/* Returns the exit status that the report calls for, or 0 to keep the program's. */
int report_finish(Ending ending);

#endif

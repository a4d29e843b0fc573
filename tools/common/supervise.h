/* supervise.h: running a program as one run with all the processes that it starts. */
#ifndef CUEMU_SUPERVISE_H
#define CUEMU_SUPERVISE_H
#include <glib.h>
#include "base/formats/journal.h"
#include <stdio.h>

typedef struct {
  json_t *report;  /* of all processes; NULL if none had cuemu's runtime */
  int status;      /* the program's exit status, or 128 and the signal */
  int signal;      /* the signal that ended the program, or 0 */
  bool has_failed; /* cuemu itself has failed, and has printed why */
} Supervised;

/* Empties CUEMU_JOURNAL, so that the programs that a command starts report to
 * that command alone. */
void supervise_leave_outer_run(void);

/* Runs `command` with `run_options` added to CUEMU_OPTIONS, prints the end of the report to `log`,
 * and saves the files that the options name. `rules` has the journal's rules, and no paths. */
Supervised supervise(char **command, const GPtrArray *run_options, Journal rules, FILE *log);

#endif

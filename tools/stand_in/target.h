/* target.h: the program that a stand-in runs, and the log that the stand-in writes. */
#ifndef CUEMU_STAND_IN_TARGET_H
#define CUEMU_STAND_IN_TARGET_H
#include "base/output.h"
#include <stdio.h>

/* Fails if there is no command, or if the files that CUEMU_OPTIONS names may not be written. */
void target_check(char **command);
/* The executable for a file, a source or a name in PATH. */
char *target_executable(char *name);
/* Opens the file that --log-file names, unless that would overwrite something of the user's. */
FILE *target_open_log(const char *pattern, OutputKind kind, char **command);
void target_flush_log(FILE *log);

#endif

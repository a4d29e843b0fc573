/* sanitize.h: the command line of compute-sanitizer and cuda-memcheck. */
#ifndef CUEMU_SANITIZE_H
#define CUEMU_SANITIZE_H
#include <glib.h>
#include <stdbool.h>

/* Each value as it was written. A switch that was given is "yes". */
typedef struct {
  const char *tool, *log_file, *prefix, *error_exitcode, *leak_check, *report_api_errors;
  const char *check_exit_code, *require_cuda_init, *quiet;
  GPtrArray *unheeded; /* the names of options that would have changed the result */
} SanitizerOptions;

/* Returns the words from the program's name on. */
char **sanitizer_parse(SanitizerOptions *options, char **words);

#endif

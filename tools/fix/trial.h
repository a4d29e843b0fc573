/* trial.h: building a revision, and running it under several schedules. */
#ifndef CUEMU_TRIAL_H
#define CUEMU_TRIAL_H
#include "tools/common/tool.h"
#include "tools/fix/source/revision.h"
#include <jansson.h>

typedef struct {
  const Request *request;
  const char *scratch;
  const char *input; /* a file, or NULL for our own standard input */
  uint64_t seeds, seconds;
} TrialSettings;

typedef struct {
  const Revision *revision;
  json_t *report; /* of the first run with an error, or else of the default schedule */
  char *trouble;  /* NULL, or why the runs are no good whatever the report says */
  bool is_whole;  /* it was built, and no run was cut short */
  bool has_noise; /* the output has numbers that could not be compared */
} Trial;

/* The first trial is of the program as it is, which `executable` was built from. */
Trial trial_begin(TrialSettings settings, const char *executable);
Trial trial_run(const Revision *revision);
bool trial_is_clean(const Trial *trial);

#endif

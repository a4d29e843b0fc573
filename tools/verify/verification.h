/* verification.h: answering for all schedules of a program on one input. docs/verifying.md has the
 * argument. */
#ifndef CUEMU_VERIFY_VERIFICATION_H
#define CUEMU_VERIFY_VERIFICATION_H
#include "tools/common/reruns.h"

enum { EXIT_INCOMPLETE = 3 };

typedef struct {
  const Reruns *reruns;
  uint64_t seconds, first_seed;

  json_t *report;  /* of the run that had an error, or else of the first */
  GString *output; /* of that run */
  int status;      /* of the first run */
  char *error;     /* what went wrong, if something did */
  char *replay;    /* the options of that run */
  char *failure;   /* why cuemu could not go on */
  json_t *gaps;    /* sentences that say what was not covered */
  json_t *outputs; /* the different texts that the runs have printed */
  bool has_searched, is_out_of_time;
  unsigned orders, seeds;
} Verification;

/* Set the first three fields, and this sets the others. Without an error, a failure or a gap, the
 * program is proved. */
void verification_run(Verification *verification);

#endif

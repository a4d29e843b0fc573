/* desk.h: what the steps of judging one submission share. */
#ifndef CUEMU_GRADE_DESK_H
#define CUEMU_GRADE_DESK_H
#include "tools/grade/grade.h"

/* The temporary folder in which one submission is built and run, and what was learnt there. */
typedef struct {
  const Assignment *assignment;
  char *scratch, *folder, *report;
  json_t *findings; /* as a report */
  char *warnings;   /* of what nvcc would refuse; may be NULL */
  char *obstacle;   /* a failure that is not the student's, so that no mark may be stored */
} Desk;

/* `verdict` is NULL for a pass. */
typedef struct {
  const char *verdict;
  char *detail;
} Mark;

/* judge.c */
Mark mark_failure(const Desk *desk, const char *verdict, const char *headline, const char *more);

/* build.c */
Mark build_submission(Desk *desk, const Submission *submission);
char **desk_environment(const Desk *desk);

/* machine.c. Each returns what is wrong with the machine, or NULL. */
/* Looks at how a job that failed has ended, and at what the tools said. */
char *machine_failure_in(const JobResult *result, const Limits *limits);
/* The same for a program that crashed, which a lack of memory can also cause. */
char *machine_failure_in_crash(const Desk *desk, const Limits *limits);
/* Builds and runs a program that is known to be right. */
char *machine_self_test(const Desk *desk);

#endif

/* workspace.h: what the steps of judging one submission share. */
#ifndef CUEMU_GRADE_WORKSPACE_H
#define CUEMU_GRADE_WORKSPACE_H
#include "tools/grade/grade.h"

/* The temporary folder in which one submission is built and run, and what was learnt there. */
typedef struct {
  const Assignment *assignment;
  char *scratch, *folder, *report;
  json_t *findings; /* as a report */
  char *warnings;   /* about code that nvcc would refuse; may be NULL */
  char *obstacle;   /* a failure that is not the student's fault, so no grade may be stored */
} Workspace;

/* `verdict` is NULL for a pass. */
typedef struct {
  const char *verdict;
  char *detail;
  double share; /* of the points, that it keeps although it has a verdict */
} TestOutcome;

/* One run of a test: seed 0 is the default schedule. */
typedef struct {
  const Test *test;
  uint64_t seed;
  bool compares, verifies;
  const char *disabled; /* kinds of finding, in a run that is only to show the result; or NULL */
} Attempt;

/* verdicts.c */
/* Whether it is the run that the test's budgets are held against. */
bool attempt_is_counted(Attempt attempt);
TestOutcome judge_run(const Workspace *workspace, Attempt attempt, const JobResult *result,
                      const json_t *report);

/* judge.c */
Workspace workspace_new(const Assignment *assignment);
/* Frees all but the obstacle. */
void workspace_clear(Workspace *workspace);
TestOutcome attempt_run(Workspace *workspace, Attempt attempt);
TestOutcome failed_test(const Workspace *workspace, const char *verdict, const char *headline,
                        const char *more);

/* credit.c. Takes the credit away from an outcome with faults, unless the result is right apart
 * from them. */
void confirm_credit(Workspace *workspace, const Test *test, TestOutcome *faults);

/* build.c */
void add_sources_and_flags(const Workspace *workspace, GPtrArray *command);
TestOutcome build_submission(Workspace *workspace, const Submission *submission);
char **workspace_environment(const Workspace *workspace);

/* machine.c. Each returns what is wrong with the machine, or NULL. */
/* Looks at how a job that failed has ended, and at what the tools said. */
char *machine_failure_in(const JobResult *result, const Limits *limits);
/* The same for a program that crashed, which a lack of memory can also cause. */
char *machine_failure_in_crash(const Workspace *workspace, const Limits *limits);
/* Builds and runs a program that is known to be right. */
char *machine_self_test(const Workspace *workspace);

#endif

/* grade.h: checking a class's submissions. docs/grading.md describes the files.
 *
 * Each student's result is saved by itself as soon as it is known, and everything else is made from
 * those results. That is how a run resumes, and how shards join. */
#ifndef CUEMU_GRADE_H
#define CUEMU_GRADE_H
#include "base/kinds.h"
#include "tools/common/files.h"
#include "tools/common/job.h"

enum { ASSIGNMENT_FORMAT = 1, RESULT_FORMAT = 1 };
#define BUILD_LIMITS                                                                               \
  ((Limits){.seconds = 300, .memory_bytes = (uint64_t)4 << 30, .output_bytes = 16 << 20})
/* The verdict of a test that cuemu can neither pass nor fail, so that a person has to. */
#define NOT_JUDGED "not judged"

typedef struct {
  char *text;      /* as plain_output gives it, or NULL */
  GRegex *pattern; /* or NULL */
  double tolerance, absolute_tolerance;
  bool has_tolerance, ignores_other_lines;
} ExpectedOutput;

/* A limit that a test does not set is infinite, and a minimum is 0. */
typedef struct {
  char **kernels; /* patterns; if there is none, all kernels count */
  double bank_conflicts, sectors_per_request, global_sectors, microseconds;
  double least_shared_percent;
} Budgets;

/* The share of a test's points that a kind of finding leaves, if the test names that kind. */
typedef struct {
  bool is_named;
  double share;
} Credit;

typedef struct {
  char *name;
  char **arguments;
  char *input, *recording; /* absolute paths, or NULL */
  ExpectedOutput expected;
  Budgets budgets;
  Credit credit[KIND_COUNT];
  double points;
  uint64_t verify_seconds; /* 0 if it asks for no proof */
  uint64_t seeds;
  Limits limits;
} Test;

typedef struct {
  char **sources, **flags, **provided;
  char *build, *program; /* a shell command and what it makes; `build` may be NULL */
  GPtrArray *tests;
  char *fingerprint; /* of all the above, and of the files that it names */
  bool fails_what_nvcc_refuses;
} Assignment;

typedef struct {
  char *name; /* in UTF-8 */
  char *path; /* a folder, or one file */
} Submission;

/* assignment.c */
Assignment assignment_load(const char *path);

/* submission.c */
GPtrArray *submissions_find(const char *folder);
/* Adds the names and contents of all files under `path`. */
void fingerprint_add(GChecksum *sum, const char *path);
/* Copies a file or a folder into `folder`. Returns NULL, or what is wrong with the submission.
 * Exits if the machine cannot read or write it. */
char *copy_into(const char *folder, const char *path);

/* output.c */
/* With plain line ends and spaces, and no space at the end of a line or of the whole. */
char *plain_output(const char *text);
/* What the student is told, or NULL if the output is right. */
char *output_difference(const ExpectedOutput *rules, const char *output, bool any_order);

/* budgets.c */
/* Whether a run has to be made with --banks, and with --counters. */
bool budgets_need_banks(const Budgets *budgets);
bool budgets_need_counters(const Budgets *budgets);
/* Returns a verdict and sets `reason`, or returns NULL. */
const char *budget_missed(const Budgets *budgets, const json_t *report, char **reason);

/* judge.c: returns {"name", "score", "max_score", "tests", "findings"} and perhaps "warnings".
 * If the machine failed instead, it returns NULL, and the cause in `obstacle`. */
json_t *judge_submission(const Assignment *assignment, const Submission *submission,
                         char **obstacle);

/* gradebook.c */
char *result_path(const char *output, const char *name);
void gradebook_begin(const char *output, const Assignment *assignment,
                     const GPtrArray *submissions);
/* Saves the result, the feedback and Gradescope's file. */
void gradebook_add(const char *output, const json_t *result);
/* Gathers the results in `folders` into `output`, and writes the class's tables. */
void gradebook_merge(const GPtrArray *folders, const char *output);

/* exports.c: each takes one result, or an array of all. */
char *as_feedback(const json_t *result);
json_t *as_gradescope(const json_t *result);
char *as_csv(const json_t *results);
char *as_junit(const json_t *results);
json_t *as_class_sarif(const json_t *results);

#endif

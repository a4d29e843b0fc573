/* grade.h: checking a class's submissions. docs/grading.md describes the files.
 *
 * Each student's result is saved by itself as soon as it is known, and everything else is made from
 * those results. That is how a run resumes, and how shards join. */
#ifndef CUEMU_GRADE_H
#define CUEMU_GRADE_H
#include "tools/common/files.h"
#include "tools/common/job.h"

enum { ASSIGNMENT_FORMAT = 1, RESULT_FORMAT = 1 };
#define NO_LIMIT UINT64_MAX
#define BUILD_LIMITS                                                                               \
  ((Limits){.seconds = 300, .memory_bytes = (uint64_t)4 << 30, .output_bytes = 16 << 20})
/* The verdict of a test that cuemu can neither pass nor fail, so that a person has to. */
#define NOT_JUDGED "not judged"

typedef struct {
  char *name;
  char **arguments;
  char *input, *recording; /* absolute paths, or NULL */
  char *expected;          /* the text, or NULL */
  double points;
  uint64_t verify_seconds; /* 0 if it asks for no proof */
  uint64_t seeds, max_bank_conflicts, max_sectors_per_request;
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

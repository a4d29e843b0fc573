/* report_format.h: a report as JSON, saved or printed. The tools use this too. */
#ifndef CUEMU_REPORT_FORMAT_H
#define CUEMU_REPORT_FORMAT_H
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum { REPORT_FORMAT = 1 };
/* The count of a global-uninit error stops here, since cuemu may pass over the rest. */
enum { MOST_COUNTED_UNWRITTEN = 10000 };

/* A string for any bytes at all; null for NULL. */
json_t *json_text(const char *text);
/* The same for bytes that may hold NULs, which become U+2400. */
json_t *json_bytes(const char *bytes, size_t length);

/* "" if there is no such string. */
static inline const char *report_string(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}
static inline long long report_number(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

/* These return false with errno. A file is replaced whole or not at all. */
bool report_can_be_saved(const char *path);
bool report_save(const json_t *report, const char *path);
/* Calls emu_fail now, and not after a long run, if a report may not or cannot be saved there. */
void report_check_path(const char *path);

/* Any of these may be NULL. `directory` is the base of SARIF's paths. */
typedef struct {
  const char *json, *sarif, *directory;
} ReportFiles;

/* Returns false if a file cannot be written, and has said so. */
bool report_save_final(const json_t *report, ReportFiles files);
/* Saves a copy that is marked as incomplete, in case the run is killed. A pipe or a device takes
 * only the final report. */
void report_save_interim(const json_t *report, ReportFiles files);

/* Paths are relative to `directory`. If it is NULL, whoever reads the file chooses the base. */
json_t *report_as_sarif_in(const json_t *report, const char *directory);
/* Paths are relative to the current directory. */
json_t *report_as_sarif(const json_t *report);
/* Removes the path from a site whose file is about to be deleted. It first stores the column in
 * characters, which SARIF needs and only the file can give. */
void report_forget_path(json_t *site);

/* The one of `findings` that this finding is a consequence of. NULL if it is none's, or if that one
 * is not among them. */
const json_t *report_cause_of(const json_t *findings, const json_t *finding);
/* Leaks that are only warnings share one line of the text. */
bool report_is_mere_leak(const json_t *finding);
/* Consequences are not counted, and mere leaks count as one. */
size_t report_count(const json_t *report, const char *severity);
bool report_is_interrupted(const json_t *report);
/* False if options have left out a check, a kernel or a block. */
bool report_has_every_check(const json_t *report);
/* Errors first, then by place. */
void report_sort(json_t *report);
/* Adds another process's report. The same finding in both becomes one, with both counts. */
void report_merge(json_t *total, const json_t *other);
/* Adds only the fields that say how much was checked. */
void report_merge_coverage(json_t *total, const json_t *other);
/* Inserts a name into a sorted array, unless it is there already. */
void report_add_name(json_t *names, const char *name);

typedef enum {
  COUNT_FINAL,
  COUNT_SO_FAR, /* the launch is still running */
  COUNT_ONLY    /* one line for a finding that was printed before, and has recurred since */
} CountWording;

void report_print_findings(const json_t *findings, CountWording wording, FILE *out);
/* These two print nothing if everything was checked, and nothing was found. */
void report_print_summary(const json_t *report, FILE *out);
void report_print(const json_t *report, FILE *out);
/* Returns false if a pattern of --kernels matched nothing, and has said so. */
bool report_check_patterns(const json_t *report, FILE *out);

#endif

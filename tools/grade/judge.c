/* Building one submission in a folder of its own, and running its tests. */
#include "emu/report/report_format.h"
#include "tools/grade/grade.h"
#include "tools/outcomes.h"
#include "tools/tool.h"
#include <fnmatch.h>
#include <glib/gstdio.h>
#include <string.h>

enum { KEPT_DETAIL = 8000, SHOWN_WIDTH = 200 };
static const Limits build_limits = {300, (uint64_t)4 << 30, 16 << 20};

typedef struct {
  const Assignment *assignment;
  char *scratch, *folder, *report;
  json_t *findings; /* as a report */
} Desk;

/* `verdict` is NULL for a pass. */
typedef struct {
  const char *verdict;
  char *detail;
} Mark;

static Mark failed(const Desk *desk, const char *verdict, const char *headline, const char *more) {
  GString *detail = g_string_new(more);
  g_string_replace(detail, desk->scratch, "", 0); /* its name is random */
  g_autoptr(GRegex) temporary = g_regex_new("/cuemu[a-z-]*-[0-9A-Za-z]{6}/", G_REGEX_RAW, 0, NULL);
  g_autofree char *steady = g_regex_replace_literal(temporary, detail->str, -1, 0, "", 0, NULL);
  g_string_assign(detail, steady);
  if (detail->len > KEPT_DETAIL)
    g_string_append(g_string_truncate(detail, KEPT_DETAIL), "\n(and more)\n");
  g_string_prepend(g_string_prepend(detail, *more ? "\n\n" : ""), headline);
  return (Mark){verdict, g_string_free(detail, false)};
}

/* ---- Building ---- */

static char *lay_out(Desk *desk, const Submission *submission) {
  g_autofree char *name = g_path_get_basename(submission->path),
                  *outer = g_build_filename(desk->scratch, "work", NULL);
  folder_make(outer);
  char *problem = copy_into(outer, submission->path);
  desk->folder = g_file_test(submission->path, G_FILE_TEST_IS_DIR)
                     ? g_build_filename(outer, name, NULL)
                     : g_strdup(outer);
  folder_make(desk->folder);
  for (char **file = desk->assignment->provided; !problem && *file; file++)
    problem = copy_into(desk->folder, *file);
  return problem;
}

static bool is_source(const Assignment *assignment, const char *name) {
  for (char **pattern = assignment->sources; *pattern; pattern++)
    if (fnmatch(*pattern, name, 0) == 0) return true;
  return false;
}

static bool is_provided(const Assignment *assignment, const char *name) {
  for (char **path = assignment->provided; *path; path++)
    if (strcmp(strrchr(*path, '/') + 1, name) == 0) return true;
  return false;
}

/* Why a build may have failed, if none of the student's files took part in it. Else "". */
static char *explain_absent_sources(const Assignment *assignment, const Submission *submission) {
  g_autoptr(GPtrArray) names = folder_names(submission->path);
  if (!names) {
    names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_path_get_basename(submission->path));
  }
  g_autofree char *patterns = g_strjoinv(" ", assignment->sources);
  g_autoptr(GString) text = g_string_new("");
  g_string_printf(
      text, "None of your files was compiled; the sources are %s, outside any folder or archive.\n",
      patterns);
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    if (is_provided(assignment, name))
      g_string_append_printf(text, "Your '%s' was replaced by the provided one.\n", name);
    else if (is_source(assignment, name))
      return g_strdup("");
    else
      g_string_append_printf(text, "'%s' is not among them.\n", name);
  }
  return g_strdup(assignment->build ? "" : text->str);
}

static void add_sources(const Desk *desk, GPtrArray *command) {
  g_autoptr(GPtrArray) names = folder_names(desk->folder);
  for (guint i = 0; i < names->len; i++) {
    /* A name must not turn into a flag. */
    if (is_source(desk->assignment, names->pdata[i]))
      g_ptr_array_add(command, g_strconcat(g_ascii_isalnum(*(char *)names->pdata[i]) ? "" : "./",
                                           names->pdata[i], NULL));
  }
}

static GPtrArray *build_command(const Desk *desk) {
  const Assignment *assignment = desk->assignment;
  GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
  if (assignment->build) {
    const char *words[] = {"/bin/sh", "-c", "eval \"$(\"$0\" env)\" && eval \"$1\""};
    for (size_t i = 0; i < COUNT_OF(words); i++) g_ptr_array_add(command, g_strdup(words[i]));
    g_ptr_array_add(command, installed_path("bin/cuemu"));
    g_ptr_array_add(command, g_strdup(assignment->build));
    return command;
  }
  g_ptr_array_add(command, installed_path("bin/cuemu-nvcc"));
  add_sources(desk, command);
  for (char **flag = assignment->flags; *flag; flag++) g_ptr_array_add(command, g_strdup(*flag));
  g_ptr_array_add(command, g_strconcat("-o=", assignment->program, NULL));
  return command;
}

static char **environment_of(const Desk *desk) {
  char **environment = g_environ_unsetenv(g_get_environ(), "CUEMU_OPTIONS");
  return g_environ_setenv(environment, "TMPDIR", desk->scratch, true);
}

static Mark build(Desk *desk, const Submission *submission) {
  g_autofree char *problem = lay_out(desk, submission),
                  *program = g_build_filename(desk->folder, desk->assignment->program, NULL);
  if (problem) return failed(desk, "does not build", "The submission cannot be read.", problem);
  g_unlink(program); /* one that was handed in is not what the sources build to */
  g_autoptr(GPtrArray) command = build_command(desk);
  g_auto(GStrv) environment = environment_of(desk);
  JobResult result = job_run(&(Job){command, desk->folder, NULL, environment, build_limits});
  if (result.ending == JOB_NOT_STARTED) fail("%s", result.errors->str);
  g_autofree char *absent = explain_absent_sources(desk->assignment, submission);
  Mark mark = {0};
  if (result.ending != JOB_ENDED)
    mark = failed(desk, "does not build", "The build took too much time or memory.", "");
  else if (result.status || !g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
    mark = failed(desk, "does not build", "The program does not build.",
                  *absent ? absent : result.errors->str);
  job_result_clear(&result);
  return mark;
}

/* ---- Running ---- */

static int compare_lines(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Without the spaces at their ends, or empty lines at the very end. */
static char **lines_of(const char *text, bool sorted) {
  g_autofree char *trimmed = g_strchomp(g_strdup(text));
  char **lines = g_strsplit(trimmed, "\n", -1);
  for (char **line = lines; *line; line++) g_strchomp(*line);
  if (sorted) qsort((void *)lines, g_strv_length(lines), sizeof *lines, compare_lines);
  return lines;
}

/* NULL if there is none. Threads may print in any order, so under a random schedule order is
 * ignored. */
static char *first_difference(const char *output, const char *expected, bool any_order) {
  g_auto(GStrv) got = lines_of(output, any_order);
  g_auto(GStrv) wanted = lines_of(expected, any_order);
  unsigned at = 0;
  while (got[at] && wanted[at] && strcmp(got[at], wanted[at]) == 0) at++;
  if (!got[at] && !wanted[at]) return NULL;
  return g_strdup_printf("line %u%s\n  expected: %.*s\n  printed:  %.*s\n", at + 1,
                         any_order ? " of the sorted lines" : "", SHOWN_WIDTH,
                         wanted[at] ? wanted[at] : "(nothing)", SHOWN_WIDTH,
                         got[at] ? got[at] : "(nothing)");
}

static uint64_t bank_conflicts(const json_t *report) {
  uint64_t conflicts = 0;
  EACH_JSON(launch, json_object_get(report, "launches"))
  conflicts += json_integer_at(json_object_get(launch, "shared_loads"), "conflicts") +
               json_integer_at(json_object_get(launch, "shared_stores"), "conflicts");
  return conflicts;
}

/* The worst of any launch's loads or stores. */
static double sectors_per_request(const json_t *report) {
  static const char *const kinds[] = {"global_loads", "global_stores"};
  double worst = 0;
  EACH_JSON(launch, json_object_get(report, "launches")) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
      const json_t *counts = json_object_get(launch, kinds[i]);
      json_int_t requests = json_integer_at(counts, "requests");
      if (requests)
        worst = MAX(worst, (double)json_integer_at(counts, "sectors") / (double)requests);
    }
  }
  return worst;
}

static bool needs_counts(const Test *test) {
  return test->max_bank_conflicts != NO_LIMIT || test->max_sectors_per_request != NO_LIMIT;
}

/* One run of a test: seed 0 is the default schedule. */
typedef struct {
  const Test *test;
  uint64_t seed;
  bool compares;
} Attempt;

static GPtrArray *run_command(const Desk *desk, Attempt attempt) {
  GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(command, installed_path("bin/cuemu"));
  g_ptr_array_add(command, g_strdup(attempt.compares ? "compare" : "run"));
  if (attempt.compares)
    g_ptr_array_add(command, g_strconcat("--against=", attempt.test->recording, NULL));
  else if (!attempt.seed && needs_counts(attempt.test))
    g_ptr_array_add(command, g_strdup("--banks"));
  if (attempt.seed) g_ptr_array_add(command, g_strdup("--schedule=random"));
  if (attempt.seed)
    g_ptr_array_add(command, g_strdup_printf("--seed=%llu", (unsigned long long)attempt.seed));
  g_ptr_array_add(command, g_strdup("--jobs=1"));
  g_ptr_array_add(command, g_strconcat("--json=", desk->report, NULL));
  g_ptr_array_add(command, g_strconcat("./", desk->assignment->program, NULL));
  g_ptr_array_add(command, g_strdup("--"));
  for (char **word = attempt.test->arguments; *word; word++)
    g_ptr_array_add(command, g_strdup(*word));
  return command;
}

static Mark mark_ending(const Desk *desk, const Limits *limits, JobEnding ending,
                        const char *when) {
  const char *verdict = ending == JOB_TOO_SLOW    ? "out of time"
                        : ending == JOB_TOO_LARGE ? "out of memory"
                                                  : "too much output";
  uint64_t limit = ending == JOB_TOO_SLOW    ? limits->seconds
                   : ending == JOB_TOO_LARGE ? limits->memory_bytes >> 20
                                             : limits->output_bytes >> 10;
  g_autofree char *headline = g_strdup_printf(
      "%s, the program was stopped at the limit of %llu %s.", when, (unsigned long long)limit,
      ending == JOB_TOO_SLOW    ? "seconds"
      : ending == JOB_TOO_LARGE ? "MB of memory"
                                : "KB of output");
  return failed(desk, verdict, headline, "");
}

#define FAILED(verdict, more, ...)                                                                 \
  failed(desk, verdict, headline = g_strdup_printf(__VA_ARGS__), more)

static Mark mark_run(const Desk *desk, Attempt attempt, const JobResult *result,
                     const json_t *report) {
  const Test *test = attempt.test;
  const char *errors = result->errors->str;
  g_autofree char *when = attempt.seed ? g_strdup_printf("With --schedule=random --seed=%llu",
                                                         (unsigned long long)attempt.seed)
                                       : g_strdup("With the default schedule");
  g_autofree char *headline = NULL,
                  *difference =
                      test->expected && !attempt.compares
                          ? first_difference(result->out->str, test->expected, attempt.seed)
                          : NULL;
  if (result->ending == JOB_NOT_STARTED) fail("%s", errors);
  if (result->ending != JOB_ENDED) return mark_ending(desk, &test->limits, result->ending, when);
  if (report_count(report, "error"))
    return FAILED("faults", errors, "%s, cuemu found faults.", when);
  if (attempt.compares && result->status == 1)
    return FAILED("wrong result", errors, "%s, the results differ from the GPU's.", when);
  if (attempt.compares && result->status == EXIT_CUEMU_FAILURE &&
      strstr(errors, "is a recording of another program"))
    return FAILED("wrong result", errors, "The kernels are not those that the GPU ran.");
  if (result->status > 128)
    return FAILED("crash", errors, "%s, the program died: %s.", when,
                  g_strsignal(result->status - 128));
  bool is_abrupt = !report || report_is_interrupted(report);
  if (result->status || is_abrupt)
    return FAILED("crash", errors, "%s, the program ended%s with status %d.", when,
                  is_abrupt ? " abruptly" : "", result->status);
  if (difference) return FAILED("wrong output", difference, "%s, the output is wrong.", when);
  if (bank_conflicts(report) > test->max_bank_conflicts)
    return FAILED("bank conflicts", errors, "There are %llu bank conflicts, and the limit is %llu.",
                  (unsigned long long)bank_conflicts(report),
                  (unsigned long long)test->max_bank_conflicts);
  if (sectors_per_request(report) > (double)test->max_sectors_per_request)
    return FAILED(
        "uncoalesced", errors,
        "A launch touches %.1f sectors of global memory per request, and the limit is %llu.",
        sectors_per_request(report), (unsigned long long)test->max_sectors_per_request);
  return (Mark){0};
}

static Mark attempt_run(const Desk *desk, Attempt attempt) {
  g_autoptr(GPtrArray) command = run_command(desk, attempt);
  g_auto(GStrv) environment = environment_of(desk);
  g_unlink(desk->report);
  JobResult result = job_run(
      &(Job){command, desk->folder, attempt.test->input, environment, attempt.test->limits});
  json_t *report = result.ending == JOB_ENDED ? json_load_file(desk->report, 0, NULL) : NULL;
  Mark mark = mark_run(desk, attempt, &result, report);
  EACH_JSON(finding, json_object_get(report, "findings")) {
    EACH_JSON(site, json_object_get(finding, "sites")) {
      report_forget_path(site); /* it is gone with the desk */
      json_object_del(site, "callers");
    }
  }
  outcomes_join(desk->findings, report);
  json_decref(report);
  job_result_clear(&result);
  return mark;
}

static Mark run_test(const Desk *desk, const Test *test) {
  Mark mark = {0};
  for (uint64_t seed = 0; !mark.verdict && seed <= test->seeds; seed++) {
    if (!seed || !test->recording || test->expected)
      mark = attempt_run(desk, (Attempt){test, seed, false});
    if (!mark.verdict && test->recording) mark = attempt_run(desk, (Attempt){test, seed, true});
  }
  return mark;
}

/* Counts of memory requests may stand between the findings and the summary. */
static bool has_every_paragraph(const char *text, const char *other) {
  g_auto(GStrv) paragraphs = g_strsplit(other, "\n\n", -1);
  for (char **paragraph = paragraphs; *paragraph; paragraph++)
    if (!strstr(text, *paragraph)) return false;
  return true;
}

/* Saves the student from reading one report under every test. */
static void refer_to_earlier_test(Mark *mark, const json_t *tests) {
  const char *report = mark->detail ? strstr(mark->detail, "\n\n") : NULL;
  EACH_JSON(test, tests) {
    const char *earlier = strstr(json_string_at(test, "detail"), "\n\n");
    if (!report || !earlier || strcmp(mark->verdict, json_string_at(test, "verdict")) != 0 ||
        !has_every_paragraph(report, earlier + 2))
      continue;
    g_autofree char *whole = mark->detail;
    mark->detail = g_strdup_printf("%.*s See '%s'.", (int)(report - whole), whole,
                                   json_string_at(test, "name"));
    return;
  }
}

json_t *judge_submission(const Assignment *assignment, const Submission *submission) {
  Desk desk = {assignment, folder_make_temporary(), NULL, NULL, outcomes_new()};
  desk.report = g_build_filename(desk.scratch, "report.json", NULL);
  Mark built = build(&desk, submission);
  json_t *tests = json_array();
  double score = 0, most = 0;
  for (guint i = 0; i < assignment->tests->len; i++) {
    const Test *test = assignment->tests->pdata[i];
    Mark mark = built.verdict ? (Mark){built.verdict, g_strdup(i ? "" : built.detail)}
                              : run_test(&desk, test);
    refer_to_earlier_test(&mark, tests);
    score += mark.verdict ? 0 : test->points;
    most += test->points;
    json_array_append_new(tests,
                          json_pack("{ss ss sf sf so}", "name", test->name, "verdict",
                                    mark.verdict ? mark.verdict : "passed", "score",
                                    mark.verdict ? 0 : test->points, "max_score", test->points,
                                    "detail", json_text(mark.detail ? mark.detail : "")));
    g_free(mark.detail);
  }
  json_t *result =
      json_pack("{ss sf sf so sO}", "name", submission->name, "score", score, "max_score", most,
                "tests", tests, "findings", json_object_get(desk.findings, "findings"));
  folder_remove(desk.scratch);
  json_decref(desk.findings);
  g_free(built.detail);
  g_free(desk.report);
  g_free(desk.folder);
  g_free(desk.scratch);
  return result;
}

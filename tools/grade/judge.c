/* Running one submission's tests, and scoring them. */
#include "base/formats/report_format.h"
#include "tools/common/outcomes.h"
#include "tools/common/tool.h"
#include "tools/compare/comparison.h"
#include "tools/grade/workspace.h"
#include <glib/gstdio.h>
#include <string.h>

enum { KEPT_DETAIL = 8000, SHOWN_WIDTH = 200 };

/* Text for the student, without the random names of temporary folders. */
static GString *excerpt(const Workspace *workspace, const char *text) {
  GString *detail = g_string_new(text);
  g_string_replace(detail, workspace->scratch, "", 0);
  g_autoptr(GRegex) temporary = g_regex_new("/cuemu[a-z-]*-[0-9A-Za-z]{6}/", G_REGEX_RAW, 0, NULL);
  g_autofree char *steady = g_regex_replace_literal(temporary, detail->str, -1, 0, "", 0, NULL);
  g_string_assign(detail, steady);
  if (detail->len > KEPT_DETAIL)
    g_string_append(g_string_truncate(detail, KEPT_DETAIL), "\n(and more)\n");
  return detail;
}

TestOutcome failed_test(const Workspace *workspace, const char *verdict, const char *headline,
                        const char *more) {
  GString *detail = excerpt(workspace, more);
  g_string_prepend(g_string_prepend(detail, *more ? "\n\n" : ""), headline);
  return (TestOutcome){verdict, g_string_free(detail, false)};
}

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
  conflicts += report_number(json_object_get(launch, "shared_loads"), "conflicts") +
               report_number(json_object_get(launch, "shared_stores"), "conflicts");
  return conflicts;
}

/* The worst of any launch's loads or stores. */
static double sectors_per_request(const json_t *report) {
  static const char *const kinds[] = {"global_loads", "global_stores"};
  double worst = 0;
  EACH_JSON(launch, json_object_get(report, "launches")) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
      const json_t *counts = json_object_get(launch, kinds[i]);
      json_int_t requests = report_number(counts, "requests");
      if (requests) worst = MAX(worst, (double)report_number(counts, "sectors") / (double)requests);
    }
  }
  return worst;
}

/* One run of a test: seed 0 is the default schedule. */
typedef struct {
  const Test *test;
  uint64_t seed;
  bool compares, verifies;
} Attempt;

static bool counts_accesses(Attempt attempt) {
  return !attempt.compares && !attempt.verifies && !attempt.seed &&
         (attempt.test->max_bank_conflicts != NO_LIMIT ||
          attempt.test->max_sectors_per_request != NO_LIMIT);
}

static GPtrArray *run_command(const Workspace *workspace, Attempt attempt) {
  GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(command, installed_path("bin/cuemu"));
  g_ptr_array_add(command, g_strdup(attempt.compares   ? "compare"
                                    : attempt.verifies ? "verify"
                                                       : "run"));
  if (attempt.verifies)
    g_ptr_array_add(command, g_strdup_printf("--seconds=%llu",
                                             (unsigned long long)attempt.test->verify_seconds));
  if (attempt.compares)
    g_ptr_array_add(command, g_strconcat("--against=", attempt.test->recording, NULL));
  else if (counts_accesses(attempt))
    g_ptr_array_add(command, g_strdup("--banks"));
  if (attempt.seed) g_ptr_array_add(command, g_strdup("--schedule=random"));
  if (attempt.seed)
    g_ptr_array_add(command, g_strdup_printf("--seed=%llu", (unsigned long long)attempt.seed));
  g_ptr_array_add(command, g_strdup("--jobs=1"));
  g_ptr_array_add(command, g_strdup("--no-progress")); /* feedback must not depend on the load */
  g_ptr_array_add(command, g_strconcat("--json=", workspace->report, NULL));
  g_ptr_array_add(command, g_strconcat("./", workspace->assignment->program, NULL));
  g_ptr_array_add(command, g_strdup("--"));
  for (char **word = attempt.test->arguments; *word; word++)
    g_ptr_array_add(command, g_strdup(*word));
  return command;
}

static TestOutcome judge_ending(const Workspace *workspace, const Limits *limits, JobEnding ending,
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
  return failed_test(workspace, verdict, headline, "");
}

#define FAILED(verdict, more, ...)                                                                 \
  failed_test(workspace, verdict, headline = g_strdup_printf(__VA_ARGS__), more)

static TestOutcome judge_run(const Workspace *workspace, Attempt attempt, const JobResult *result,
                             const json_t *report) {
  const Test *test = attempt.test;
  const char *errors = result->errors->str;
  g_autofree char *when =
      attempt.seed
          ? g_strdup_printf("With --schedule=random --seed=%llu", (unsigned long long)attempt.seed)
          : g_strdup(attempt.verifies ? "With 'cuemu verify'" : "With the default schedule");
  g_autofree char *headline = NULL,
                  *difference =
                      test->expected && !attempt.compares
                          ? first_difference(result->out->str, test->expected, attempt.seed)
                          : NULL;
  if (result->ending != JOB_ENDED)
    return judge_ending(workspace, &test->limits, result->ending, when);
  if (report_count(report, "error"))
    return FAILED("faults", errors, "%s, cuemu found faults.", when);
  if (attempt.verifies && strcmp(report_string(report, "verdict"), "incomplete") == 0)
    return FAILED(NOT_JUDGED, errors, "%s, no fault was found, but there is no proof.", when);
  if (attempt.compares && result->status == 1)
    return FAILED("wrong result", errors, "%s, the results differ from the GPU's.", when);
  if (attempt.compares && result->status == EXIT_CUEMU_FAILURE &&
      strstr(errors, "is a recording of another program"))
    return FAILED("wrong result", errors, "The kernels are not those that the GPU ran.");
  if (attempt.compares && result->status == EXIT_UNDECIDED && report)
    return FAILED(NOT_JUDGED, errors, "%s, the results could not be compared with the GPU's.",
                  when);
  if (result->status == EXIT_CUEMU_FAILURE &&
      g_regex_match_simple("cuemu: error: .* not supported", errors, G_REGEX_RAW, 0))
    return FAILED(NOT_JUDGED, errors, "The program uses something that cuemu lacks.");
  if (result->status > 128)
    return FAILED("crash", errors, "%s, the program died: %s.", when,
                  g_strsignal(result->status - 128));
  bool is_abrupt = !report || report_is_interrupted(report);
  if (result->status || is_abrupt)
    return FAILED("crash", errors, "%s, the program ended%s with status %d.", when,
                  is_abrupt ? " abruptly" : "", result->status);
  if (difference) return FAILED("wrong output", difference, "%s, the output is wrong.", when);
  if (counts_accesses(attempt) && !json_array_size(json_object_get(report, "launches")))
    return FAILED("no launch", "", "The test limits a kernel's accesses, but no kernel ran.");
  if (bank_conflicts(report) > test->max_bank_conflicts)
    return FAILED("bank conflicts", errors, "There are %llu bank conflicts, and the limit is %llu.",
                  (unsigned long long)bank_conflicts(report),
                  (unsigned long long)test->max_bank_conflicts);
  if (sectors_per_request(report) > (double)test->max_sectors_per_request)
    return FAILED(
        "uncoalesced", errors,
        "A launch touches %.1f sectors of global memory per request, and the limit is %llu.",
        sectors_per_request(report), (unsigned long long)test->max_sectors_per_request);
  return (TestOutcome){0};
}

static char *obstacle_behind(const Workspace *workspace, TestOutcome outcome,
                             const JobResult *result, const Limits *limits) {
  char *cause = machine_failure_in(result, limits);
  if (cause || strcmp(outcome.verdict, "crash") != 0) return cause;
  return machine_failure_in_crash(workspace, limits);
}

/* A zero byte would hide the rest of the output from the functions for strings. */
static void show_zero_bytes(GString *text) {
  for (gsize i = 0; i < text->len; i++)
    if (!text->str[i]) text->str[i] = '\1';
}

/* Feedback names a fault and its cause, and leaves the repair to the student. */
static void remove_help(GString *errors) {
  g_autoptr(GRegex) help = g_regex_new("^help: .*\n", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *rest = g_regex_replace_literal(help, errors->str, -1, 0, "", 0, NULL);
  if (rest) g_string_assign(errors, rest);
}

static TestOutcome attempt_run(Workspace *workspace, Attempt attempt) {
  g_autoptr(GPtrArray) command = run_command(workspace, attempt);
  g_auto(GStrv) environment = workspace_environment(workspace);
  g_unlink(workspace->report);
  Limits limits = attempt.test->limits;
  if (attempt.verifies) limits.seconds += 2 * attempt.test->verify_seconds; /* it stops by itself */
  limits.reruns = attempt.compares ? MOST_RERUNS : 0;
  JobResult result =
      job_run(&(Job){command, workspace->folder, attempt.test->input, environment, limits});
  show_zero_bytes(result.out);
  remove_help(result.errors);
  json_t *report = result.ending == JOB_ENDED ? json_load_file(workspace->report, 0, NULL) : NULL;
  TestOutcome outcome = judge_run(workspace, attempt, &result, report);
  if (outcome.verdict) workspace->obstacle = obstacle_behind(workspace, outcome, &result, &limits);
  EACH_JSON(finding, json_object_get(report, "findings")) {
    json_object_set_new(finding, "help", json_null());
    EACH_JSON(site, json_object_get(finding, "sites")) {
      report_forget_path(site); /* the file is deleted with the workspace */
      json_object_del(site, "callers");
    }
  }
  outcomes_join(workspace->findings, report);
  json_decref(report);
  job_result_clear(&result);
  return outcome;
}

static TestOutcome run_test(Workspace *workspace, const Test *test) {
  TestOutcome outcome = {0};
  for (uint64_t seed = 0; !outcome.verdict && seed <= test->seeds; seed++) {
    if (!seed || !test->recording || test->expected)
      outcome = attempt_run(workspace, (Attempt){test, seed, false, false});
    if (!outcome.verdict && test->recording)
      outcome = attempt_run(workspace, (Attempt){test, seed, true, false});
  }
  if (!outcome.verdict && test->verify_seconds)
    outcome = attempt_run(workspace, (Attempt){.test = test, .verifies = true});
  return outcome;
}

/* Counts of memory requests may stand between the findings and the summary. */
static bool has_every_paragraph(const char *text, const char *other) {
  g_auto(GStrv) paragraphs = g_strsplit(other, "\n\n", -1);
  for (char **paragraph = paragraphs; *paragraph; paragraph++)
    if (!strstr(text, *paragraph)) return false;
  return true;
}

/* Saves the student from reading one report under every test. */
static void refer_to_earlier_test(TestOutcome *outcome, const json_t *tests) {
  const char *report = outcome->detail ? strstr(outcome->detail, "\n\n") : NULL;
  EACH_JSON(test, tests) {
    const char *earlier = strstr(report_string(test, "detail"), "\n\n");
    if (!report || !earlier || strcmp(outcome->verdict, report_string(test, "verdict")) != 0 ||
        !has_every_paragraph(report, earlier + 2))
      continue;
    g_autofree char *whole = outcome->detail;
    outcome->detail = g_strdup_printf("%.*s See '%s'.", (int)(report - whole), whole,
                                      report_string(test, "name"));
    return;
  }
}

json_t *judge_submission(const Assignment *assignment, const Submission *submission,
                         char **obstacle) {
  Workspace workspace = {
      .assignment = assignment, .scratch = folder_make_temporary(), .findings = outcomes_new()};
  workspace.report = g_build_filename(workspace.scratch, "report.json", NULL);
  TestOutcome built = build_submission(&workspace, submission);
  json_t *tests = json_array();
  double score = 0, most = 0;
  for (guint i = 0; !workspace.obstacle && i < assignment->tests->len; i++) {
    const Test *test = assignment->tests->pdata[i];
    TestOutcome outcome = built.verdict
                              ? (TestOutcome){built.verdict, g_strdup(i ? "" : built.detail)}
                              : run_test(&workspace, test);
    refer_to_earlier_test(&outcome, tests);
    score += outcome.verdict ? 0 : test->points;
    most += test->points;
    json_array_append_new(tests,
                          json_pack("{ss ss sf sf so}", "name", test->name, "verdict",
                                    outcome.verdict ? outcome.verdict : "passed", "score",
                                    outcome.verdict ? 0 : test->points, "max_score", test->points,
                                    "detail", json_text(outcome.detail ? outcome.detail : "")));
    g_free(outcome.detail);
  }
  json_t *result =
      json_pack("{ss sf sf so sO}", "name", submission->name, "score", score, "max_score", most,
                "tests", tests, "findings", json_object_get(workspace.findings, "findings"));
  g_autoptr(GString) warnings = workspace.warnings ? excerpt(&workspace, workspace.warnings) : NULL;
  if (warnings) json_object_set_new(result, "warnings", json_text(warnings->str));
  if ((*obstacle = workspace.obstacle)) g_clear_pointer(&result, json_decref);
  folder_remove(workspace.scratch);
  g_free(workspace.warnings);
  json_decref(workspace.findings);
  g_free(built.detail);
  g_free(workspace.report);
  g_free(workspace.folder);
  g_free(workspace.scratch);
  return result;
}

/* Running one submission's tests, and scoring them. */
#include "base/formats/report_format.h"
#include "tools/common/outcomes.h"
#include "tools/common/tool.h"
#include "tools/compare/comparison.h"
#include "tools/grade/workspace.h"
#include <glib/gstdio.h>
#include <string.h>

enum { KEPT_DETAIL = 8000 };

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
  return (TestOutcome){verdict, g_string_free(detail, false), 0};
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
  if (attempt_is_counted(attempt) && budgets_need_banks(&attempt.test->budgets))
    g_ptr_array_add(command, g_strdup("--banks"));
  if (attempt_is_counted(attempt) && budgets_need_counters(&attempt.test->budgets))
    g_ptr_array_add(command, g_strdup("--counters"));
  if (attempt.disabled) g_ptr_array_add(command, g_strconcat("--disable=", attempt.disabled, NULL));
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

TestOutcome attempt_run(Workspace *workspace, Attempt attempt) {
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

static double share_of(TestOutcome outcome) { return outcome.verdict ? outcome.share : 1; }

/* Keeps the outcome that leaves the fewest points. Once none are left, nothing more is run. */
static void attempt_next(Workspace *workspace, Attempt attempt, TestOutcome *worst) {
  if (share_of(*worst) == 0 || workspace->obstacle) return;
  TestOutcome outcome = attempt_run(workspace, attempt);
  bool is_worse = outcome.verdict && (!worst->verdict || outcome.share < worst->share);
  g_free(is_worse ? worst->detail : outcome.detail);
  if (is_worse) *worst = outcome;
}

static TestOutcome run_test(Workspace *workspace, const Test *test) {
  TestOutcome worst = {0};
  for (uint64_t seed = 0; share_of(worst) > 0 && seed <= test->seeds; seed++) {
    if (!seed || !test->recording || test->expected.text || test->expected.pattern)
      attempt_next(workspace, (Attempt){.test = test, .seed = seed}, &worst);
    if (test->recording)
      attempt_next(workspace, (Attempt){.test = test, .seed = seed, .compares = true}, &worst);
  }
  if (test->verify_seconds)
    attempt_next(workspace, (Attempt){.test = test, .verifies = true}, &worst);
  if (worst.share > 0 && !workspace->obstacle && g_strcmp0(worst.verdict, "faults") == 0)
    confirm_credit(workspace, test, &worst);
  return worst;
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

Workspace workspace_new(const Assignment *assignment) {
  Workspace workspace = {
      .assignment = assignment, .scratch = folder_make_temporary(), .findings = outcomes_new()};
  workspace.report = g_build_filename(workspace.scratch, "report.json", NULL);
  return workspace;
}

void workspace_clear(Workspace *workspace) {
  folder_remove(workspace->scratch);
  g_free(workspace->warnings);
  json_decref(workspace->findings);
  g_free(workspace->report);
  g_free(workspace->folder);
  g_free(workspace->scratch);
}

json_t *judge_submission(const Assignment *assignment, const Submission *submission,
                         char **obstacle) {
  Workspace workspace = workspace_new(assignment);
  TestOutcome built = build_submission(&workspace, submission);
  json_t *tests = json_array();
  double score = 0, most = 0;
  for (guint i = 0; !workspace.obstacle && i < assignment->tests->len; i++) {
    const Test *test = assignment->tests->pdata[i];
    TestOutcome outcome = built.verdict
                              ? (TestOutcome){built.verdict, g_strdup(i ? "" : built.detail), 0}
                              : run_test(&workspace, test);
    refer_to_earlier_test(&outcome, tests);
    double points = share_of(outcome) * test->points;
    score += points;
    most += test->points;
    json_array_append_new(tests, json_pack("{ss ss sf sf so}", "name", test->name, "verdict",
                                           outcome.verdict ? outcome.verdict : "passed", "score",
                                           points, "max_score", test->points, "detail",
                                           json_text(outcome.detail ? outcome.detail : "")));
    g_free(outcome.detail);
  }
  json_t *result =
      json_pack("{ss sf sf so sO}", "name", submission->name, "score", score, "max_score", most,
                "tests", tests, "findings", json_object_get(workspace.findings, "findings"));
  g_autoptr(GString) warnings = workspace.warnings ? excerpt(&workspace, workspace.warnings) : NULL;
  if (warnings) json_object_set_new(result, "warnings", json_text(warnings->str));
  if ((*obstacle = workspace.obstacle)) g_clear_pointer(&result, json_decref);
  workspace_clear(&workspace);
  g_free(built.detail);
  return result;
}

/* The verdict on one run of a test. */
#include "base/formats/report_format.h"
#include "tools/common/tool.h"
#include "tools/compare/comparison.h"
#include "tools/grade/workspace.h"
#include <string.h>

bool attempt_is_counted(Attempt attempt) {
  const Budgets *budgets = &attempt.test->budgets;
  return !attempt.compares && !attempt.verifies && !attempt.seed && !attempt.disabled &&
         (budgets_need_banks(budgets) || budgets_need_counters(budgets));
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

/* The share of the points that the findings leave. A consequence goes with its cause. */
static double share_left_by(const Test *test, const json_t *report) {
  const json_t *findings = json_object_get(report, "findings");
  double share = 1;
  EACH_JSON(finding, findings) {
    const char *tag = report_string(finding, "kind");
    FindingKind kind = kind_from_tag(tag, strlen(tag));
    if (report_cause_of(findings, finding)) continue;
    if (kind != KIND_COUNT && test->credit[kind].is_named)
      share = MIN(share, test->credit[kind].share);
    else if (strcmp(report_string(finding, "severity"), "error") == 0)
      share = 0;
  }
  return share;
}

static TestOutcome judge_status(const Workspace *workspace, Attempt attempt,
                                const JobResult *result, const json_t *report, const char *when) {
  const char *errors = result->errors->str;
  g_autofree char *headline = NULL;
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
  return (TestOutcome){0};
}

/* Threads may print in any order, so under a random schedule the order of lines is ignored. */
static TestOutcome judge_output(const Workspace *workspace, Attempt attempt,
                                const JobResult *result, const char *when) {
  if (attempt.compares) return (TestOutcome){0};
  g_autofree char *headline = NULL, *difference = output_difference(&attempt.test->expected,
                                                                    result->out->str, attempt.seed);
  return difference ? FAILED("wrong output", difference, "%s, the output is wrong.", when)
                    : (TestOutcome){0};
}

static TestOutcome judge_budgets(const Workspace *workspace, Attempt attempt,
                                 const JobResult *result, const json_t *report) {
  g_autofree char *reason = NULL;
  const char *verdict =
      attempt_is_counted(attempt) ? budget_missed(&attempt.test->budgets, report, &reason) : NULL;
  return verdict ? failed_test(workspace, verdict, reason, result->errors->str) : (TestOutcome){0};
}

static TestOutcome judge_findings(const Workspace *workspace, const JobResult *result,
                                  bool has_errors, double share, const char *when) {
  g_autofree char *headline = NULL,
                  *kept = g_strdup_printf(" Findings of this kind leave %g%% of the points.",
                                          100 * share);
  TestOutcome outcome =
      FAILED(has_errors ? "faults" : "warnings", result->errors->str, "%s, cuemu %s.%s", when,
             has_errors ? "found faults" : "gave warnings", share > 0 ? kept : "");
  outcome.share = share;
  return outcome;
}

/* A fault may spoil the output and the exit status, so credit.c judges those of a run with one. */
TestOutcome judge_run(const Workspace *workspace, Attempt attempt, const JobResult *result,
                      const json_t *report) {
  g_autofree char *when =
      attempt.seed
          ? g_strdup_printf("With --schedule=random --seed=%llu", (unsigned long long)attempt.seed)
          : g_strdup(attempt.verifies ? "With 'cuemu verify'" : "With the default schedule");
  if (result->ending != JOB_ENDED)
    return judge_ending(workspace, &attempt.test->limits, result->ending, when);
  bool has_errors = report_count(report, "error");
  double share = share_left_by(attempt.test, report);
  TestOutcome outcome = {0};
  if (!has_errors) outcome = judge_status(workspace, attempt, result, report, when);
  if (!has_errors && !outcome.verdict) outcome = judge_output(workspace, attempt, result, when);
  if (share > 0 && !outcome.verdict) outcome = judge_budgets(workspace, attempt, result, report);
  if (!outcome.verdict && (has_errors || share < 1))
    outcome = judge_findings(workspace, result, has_errors, share, when);
  return outcome;
}

/* Partial credit is for work whose only mistake is a fault. A fault may spoil the result, so if
 * that is wrong, it is judged again in a copy that `cuemu fix` has repaired. */
#include "base/formats/report_format.h"
#include "tools/common/outcomes.h"
#include "tools/common/tool.h"
#include "tools/grade/workspace.h"
#include <string.h>

/* The kinds of the errors that were found, for --disable. */
static char *kinds_of_errors(const json_t *report) {
  GString *kinds = g_string_new("");
  EACH_JSON(finding, json_object_get(report, "findings")) {
    if (strcmp(report_string(finding, "severity"), "error") == 0)
      g_string_append_printf(kinds, "%s%s", kinds->len ? "," : "", report_string(finding, "kind"));
  }
  return g_string_free(kinds, false);
}

/* Judges only the exit status and the result, under the default schedule. */
static TestOutcome judge_result(Workspace *workspace, const Test *test, const char *disabled) {
  Test plain = *test;
  memset(plain.credit, 0, sizeof plain.credit);
  json_t *findings = workspace->findings;
  workspace->findings = outcomes_new();
  TestOutcome outcome = attempt_run(workspace, (Attempt){.test = &plain, .disabled = disabled});
  if (!outcome.verdict && test->recording)
    outcome =
        attempt_run(workspace, (Attempt){.test = &plain, .compares = true, .disabled = disabled});
  json_decref(workspace->findings);
  workspace->findings = findings;
  return outcome;
}

static bool repair(Workspace *workspace, const Test *test, const char *folder) {
  g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(command, installed_path("bin/cuemu"));
  const char *words[] = {"fix", "--write", "--jobs=1"};
  for (size_t i = 0; i < COUNT_OF(words); i++) g_ptr_array_add(command, g_strdup(words[i]));
  g_ptr_array_add(command,
                  g_strdup_printf("--timeout=%llu", (unsigned long long)test->limits.seconds));
  add_sources_and_flags(workspace, command);
  g_ptr_array_add(command, g_strdup("--"));
  for (char **word = test->arguments; *word; word++) g_ptr_array_add(command, g_strdup(*word));
  g_auto(GStrv) environment = workspace_environment(workspace);
  JobResult result = job_run(&(Job){command, folder, test->input, environment, BUILD_LIMITS});
  bool is_repaired = result.ending == JOB_ENDED && !result.status;
  if (!is_repaired) workspace->obstacle = machine_failure_in(&result, &BUILD_LIMITS);
  job_result_clear(&result);
  return is_repaired;
}

/* The verdict is NOT_JUDGED if there is no repair. */
static TestOutcome judge_repaired(Workspace *workspace, const Test *test, const char *disabled) {
  TestOutcome outcome = {NOT_JUDGED, NULL, 0};
  if (workspace->assignment->build) return outcome;
  Workspace copy = workspace_new(workspace->assignment);
  g_autofree char *outer = g_build_filename(copy.scratch, "repaired", NULL);
  folder_make(outer);
  g_autofree char *problem = copy_into(outer, workspace->folder),
                  *name = g_path_get_basename(workspace->folder),
                  *folder = g_build_filename(outer, name, NULL);
  if (!problem && repair(workspace, test, folder)) {
    TestOutcome built = build_submission(&copy, &(Submission){name, folder});
    if (!built.verdict) outcome = judge_result(&copy, test, disabled);
    g_free(built.detail);
    workspace->obstacle = copy.obstacle;
  }
  workspace_clear(&copy);
  return outcome;
}

void confirm_credit(Workspace *workspace, const Test *test, TestOutcome *faults) {
  g_autofree char *disabled = kinds_of_errors(workspace->findings);
  TestOutcome result = judge_result(workspace, test, disabled);
  if (result.verdict && !workspace->obstacle) {
    g_free(result.detail);
    result = judge_repaired(workspace, test, disabled);
  }
  g_autofree char *detail = result.detail;
  if (!result.verdict) return;
  bool is_wrong = g_str_has_prefix(result.verdict, "wrong ");
  g_autofree char *report = faults->detail;
  *faults = (TestOutcome){
      is_wrong ? result.verdict : NOT_JUDGED,
      is_wrong ? g_strdup_printf("The result is wrong even once the faults are repaired, so there "
                                 "is no partial credit.\n\n%s\n\n%s",
                                 detail, report)
               : g_strdup_printf("The result is wrong, and cuemu cannot tell whether the faults "
                                 "are the only cause. If they are, partial credit is due.\n\n%s",
                                 report),
      0};
}

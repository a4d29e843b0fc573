/* Building one submission in a folder of its own. */
#include "tools/common/tool.h"
#include "tools/grade/workspace.h"
#include <fnmatch.h>
#include <glib/gstdio.h>
#include <string.h>

enum { COMMAND_NOT_FOUND = 127 /* the shell's exit status */ };

static char *lay_out(Workspace *workspace, const Submission *submission) {
  g_autofree char *name = g_path_get_basename(submission->path),
                  *outer = g_build_filename(workspace->scratch, "work", NULL);
  folder_make(outer);
  char *problem = copy_into(outer, submission->path);
  workspace->folder = g_file_test(submission->path, G_FILE_TEST_IS_DIR)
                          ? g_build_filename(outer, name, NULL)
                          : g_strdup(outer);
  folder_make(workspace->folder);
  for (char **file = workspace->assignment->provided; !problem && *file; file++)
    problem = copy_into(workspace->folder, *file);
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

void add_sources_and_flags(const Workspace *workspace, GPtrArray *command) {
  g_autoptr(GPtrArray) names = folder_names(workspace->folder);
  for (guint i = 0; i < names->len; i++) {
    /* A file name that starts with '-' must not be taken for a flag. */
    if (is_source(workspace->assignment, names->pdata[i]))
      g_ptr_array_add(command, g_strconcat(g_ascii_isalnum(*(char *)names->pdata[i]) ? "" : "./",
                                           names->pdata[i], NULL));
  }
  for (char **flag = workspace->assignment->flags; *flag; flag++)
    g_ptr_array_add(command, g_strdup(*flag));
}

static GPtrArray *build_command(const Workspace *workspace) {
  const Assignment *assignment = workspace->assignment;
  GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
  if (assignment->build) {
    const char *words[] = {"/bin/sh", "-c", "eval \"$(\"$0\" env)\" && eval \"$1\""};
    for (size_t i = 0; i < COUNT_OF(words); i++) g_ptr_array_add(command, g_strdup(words[i]));
    g_ptr_array_add(command, installed_path("bin/cuemu"));
    g_ptr_array_add(command, g_strdup(assignment->build));
    return command;
  }
  g_ptr_array_add(command, installed_path("bin/cuemu-nvcc"));
  add_sources_and_flags(workspace, command);
  g_ptr_array_add(command, g_strconcat("-o=", assignment->program, NULL));
  return command;
}

/* The grader's own environment must not change a grade. For example, cluster nodes without a GPU
 * set CUDA_VISIBLE_DEVICES to nothing, and error messages are recognised only in English. */
char **workspace_environment(const Workspace *workspace) {
  char **environment = g_environ_unsetenv(g_get_environ(), "CUEMU_OPTIONS");
  environment = g_environ_unsetenv(environment, "CUDA_VISIBLE_DEVICES");
  environment = g_environ_setenv(environment, "LANGUAGE", "C", true);
  return g_environ_setenv(environment, "TMPDIR", workspace->scratch, true);
}

/* The variable also reaches the compilers that a Makefile starts. */
static char **build_environment(const Workspace *workspace) {
  char **environment = workspace_environment(workspace);
  if (!workspace->assignment->fails_what_nvcc_refuses) return environment;
  g_autofree char *flags =
      g_strjoin(" ", "--Werror=nvcc-refuses", g_getenv("NVCC_APPEND_FLAGS"), NULL);
  return g_environ_setenv(environment, "NVCC_APPEND_FLAGS", flags, true);
}

/* Each such warning with its source line and advice, up to the next diagnostic. NULL if none. */
static char *nvcc_refusals(const char *errors) {
  g_auto(GStrv) lines = g_strsplit(errors, "\n", -1);
  GString *kept = g_string_new("");
  bool is_kept = false;
  for (char **line = lines; *line; line++) {
    if (strstr(*line, "warning: ")) is_kept = g_str_has_suffix(*line, "[nvcc-refuses]");
    if (is_kept && **line) g_string_append_printf(kept, "%s\n", *line);
  }
  return g_string_free(kept, !kept->len);
}

/* A wrong flag or a missing tool would fail every student alike. */
static char *assignment_failure_in(const Assignment *assignment, const JobResult *result) {
  const char *errors = result->errors->str, *build = assignment->build;
  if (!build && g_str_has_prefix(errors, "cuemu-nvcc: error: unknown option"))
    return g_strdup_printf("the assignment's 'flags' are wrong: %.*s", (int)strcspn(errors, "\n"),
                           errors);
  if (build && result->status == COMMAND_NOT_FOUND &&
      g_regex_match_simple("eval: (line \\d+: )?[^/:]+: (command )?not found", errors, G_REGEX_RAW,
                           0))
    return g_strdup_printf("the assignment's 'build' needs a missing program: %.200s", errors);
  return NULL;
}

static TestOutcome judge_failed_build(Workspace *workspace, const Submission *submission,
                                      const JobResult *result) {
  workspace->obstacle = machine_failure_in(result, &BUILD_LIMITS);
  if (!workspace->obstacle)
    workspace->obstacle = assignment_failure_in(workspace->assignment, result);
  if (!workspace->obstacle) workspace->obstacle = machine_self_test(workspace);
  if (result->ending != JOB_ENDED)
    return failed_test(workspace, "does not build", "The build took too much time or memory.", "");
  g_autofree char *absent = explain_absent_sources(workspace->assignment, submission);
  return failed_test(workspace, "does not build", "The program does not build.",
                     *absent ? absent : result->errors->str);
}

TestOutcome build_submission(Workspace *workspace, const Submission *submission) {
  g_autofree char *problem = lay_out(workspace, submission),
                  *program =
                      g_build_filename(workspace->folder, workspace->assignment->program, NULL);
  if (problem)
    return failed_test(workspace, "does not build", "The submission cannot be read.", problem);
  g_unlink(program); /* an executable that was handed in must not stand in for the build */
  g_autoptr(GPtrArray) command = build_command(workspace);
  g_auto(GStrv) environment = build_environment(workspace);
  JobResult result = job_run(&(Job){command, workspace->folder, NULL, environment, BUILD_LIMITS});
  TestOutcome outcome = {0};
  if (result.ending != JOB_ENDED || result.status ||
      !g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
    outcome = judge_failed_build(workspace, submission, &result);
  else
    workspace->warnings = nvcc_refusals(result.errors->str);
  job_result_clear(&result);
  return outcome;
}

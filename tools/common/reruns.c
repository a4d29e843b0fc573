#include "tools/common/reruns.h"
#include "base/os.h"
#include "base/output.h"
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

/* The run options, without those that apply to the command as a whole. */
static GPtrArray *options_of_a_run(const GPtrArray *given) {
  GPtrArray *kept = g_ptr_array_new();
  for (guint i = 0; i < given->len; i++) {
    char **words = (char **)given->pdata + i, *value;
    int taken = take_option(words, "--json", &value) + take_option(words, "--sarif", &value) +
                take_option(words, "--jobs", &value);
    if (taken)
      i += taken - 1;
    else
      g_ptr_array_add(kept, *words);
  }
  return kept;
}

static char *replay_line(const Reruns *reruns, const Request *request) {
  g_autoptr(GPtrArray) words = g_ptr_array_copy(reruns->options, NULL, NULL);
  g_ptr_array_extend(words, request->program, NULL, NULL);
  if (request->arguments->len) g_ptr_array_add(words, "--");
  g_ptr_array_extend(words, request->arguments, NULL, NULL);
  g_autofree char *line = shell_line(words),
                  *input = reruns->input ? g_shell_quote(reruns->input) : NULL;
  return g_strconcat(line, input ? " < " : NULL, input, NULL);
}

Reruns reruns_begin(Request *request, char *input) {
  request_results(request);
  const char *outputs[] = {request->options.json, request->options.sarif};
  for (size_t i = 0; input && i < COUNT_OF(outputs); i++)
    if (outputs[i]) output_check_input(outputs[i], input);
  /* Only a file can be read again by each run. */
  char *redirected = input ? NULL : os_path_behind(STDIN_FILENO);
  if (redirected && g_file_test(redirected, G_FILE_TEST_IS_REGULAR)) input = redirected;
  Reruns reruns = {.options = options_of_a_run(request->run_options), .input = input};
  reruns.line = replay_line(&reruns, request);
  reruns.command = request->arguments;
  g_ptr_array_insert(reruns.command, 0, executable_for_run(request, true));
  reruns.scratch = folder_make_temporary();
  return reruns;
}

void reruns_end(Reruns *reruns) { folder_remove(reruns->scratch); }

static char *failure_of(const JobResult *result) {
  bool ours = result->ending == JOB_NOT_STARTED || (result->status == EXIT_CUEMU_FAILURE &&
                                                    strstr(result->errors->str, "cuemu: error: "));
  if (result->ending == JOB_TOO_TALKATIVE)
    return g_strdup_printf("printed more than %d MB", RERUN_OUTPUT_MB);
  return ours ? g_strdup_printf("did not run:\n%s", g_strchomp(result->errors->str)) : NULL;
}

Rerun rerun(const Reruns *reruns, const char *schedule, uint64_t seconds) {
  static atomic_uint runs;
  g_autofree char *path = g_strdup_printf("%s/%u.json", reruns->scratch, runs++),
                  *quoted = g_shell_quote(path), *given = options_variable(reruns->options);
  g_autofree char *options =
      g_strdup_printf("%s --no-progress %s --json=%s", given, schedule, quoted);
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "CUEMU_OPTIONS", options, true);
  Limits limits = {.seconds = seconds, .output_bytes = RERUN_OUTPUT_MB << 20};
  Rerun run = {.result =
                   job_run(&(Job){reruns->command, NULL, reruns->input, environment, limits})};
  run.report = json_load_file(path, JSON_ALLOW_NUL, NULL);
  run.failure = failure_of(&run.result);
  g_unlink(path);
  return run;
}

void rerun_clear(Rerun *run) {
  job_result_clear(&run->result);
  json_decref(run->report);
  g_free(run->failure);
}

json_t *rerun_outcome(const Rerun *run) {
  json_t *outcome = json_pack("{si so}", "exit", run->result.status, "stdout",
                              json_bytes(run->result.out->str, run->result.out->len));
  if (run->result.ending == JOB_TOO_SLOW) json_object_set_new(outcome, "timed_out", json_true());
  return outcome;
}

/* cuemu explore */
#include "base/duration.h"
#include "base/formats/report_format.h"
#include "base/os.h"
#include "base/output.h"
#include "tools/common/job.h"
#include "tools/common/outcomes.h"
#include "tools/common/tool.h"
#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: cuemu explore [options] PROGRAM [-- ARGUMENTS]\n\n"
    "Runs random schedules, and groups them by exit status and output.\n\n"
    "  --seeds=N       how many (default: 100)\n"
    "  --seed=N        the first seed (default: 1)\n"
    "  --shard=I/N     runs every Nth seed; 'cuemu merge' joins the shards' --json files\n"
    "  --input=FILE    standard input for every run\n"
    "  --timeout=N     seconds of processor time for one run\n"
    "  --jobs=N        runs at a time (default: the cores that it may use)\n";

enum { MAX_SEEDS = 1000000, MAX_OUTPUT = 256 << 20, PATIENCE = 3 /* seconds */ };

typedef struct {
  uint64_t seeds, first_seed, seconds, done;
  Shard shard;
  char *input, *scratch, *failure;
  GPtrArray *options, *command;
  GMutex lock;
  GCond ends;
  bool has_ended;
  json_t *report;
} Exploration;

static int own_option(char **words, void *context) {
  Exploration *exploration = context;
  char *value;
  int taken;
  if ((taken = take_option(words, "--seeds", &value)))
    exploration->seeds = parse_number("--seeds", value, 1, MAX_SEEDS);
  else if ((taken = take_option(words, "--seed", &value)))
    exploration->first_seed = parse_number("--seed", value, 0, INT64_MAX - MAX_SEEDS);
  else if ((taken = take_option(words, "--timeout", &value)))
    exploration->seconds = parse_number("--timeout", value, 1, INT32_MAX);
  else if ((taken = take_option(words, "--shard", &value)))
    exploration->shard = parse_shard(value);
  else if ((taken = take_option(words, "--input", &value)))
    exploration->input = value;
  else if ((taken = take_option(words, "--schedule", &value)) && strcmp(value, "random") != 0)
    fail("explore runs only random schedules, not '%s'", value);
  return taken;
}

/* Takes `report` over, which may be NULL. */
static json_t *report_of_run(json_t *report, uint64_t seed, const JobResult *result) {
  if (!report) report = json_object();
  EACH_JSON(finding, json_object_get(report, "findings"))
  json_object_set_new(finding, "seeds", json_pack("[I]", (json_int_t)seed));
  json_t *outcome = json_pack("{s[I] si so}", "seeds", (json_int_t)seed, "exit", result->status,
                              "stdout", json_bytes(result->out->str, result->out->len));
  if (result->ending == JOB_TOO_SLOW) json_object_set_new(outcome, "timed_out", json_true());
  json_object_set_new(report, "outcomes", json_pack("[o]", outcome));
  return report;
}

static char *failure_of(const JobResult *result, uint64_t seed) {
  bool ours = result->ending == JOB_NOT_STARTED || (result->status == EXIT_CUEMU_FAILURE &&
                                                    strstr(result->errors->str, "cuemu: error: "));
  if (result->ending == JOB_TOO_TALKATIVE)
    return g_strdup_printf("seed %llu printed more than %d MB", (unsigned long long)seed,
                           MAX_OUTPUT >> 20);
  return ours ? g_strdup_printf("seed %llu did not run:\n%s", (unsigned long long)seed,
                                g_strchomp(result->errors->str))
              : NULL;
}

static void run_seed(uint64_t index, void *context) {
  Exploration *exploration = context;
  uint64_t seed = exploration->first_seed + index;
  if (!shard_has(exploration->shard, seed) || g_atomic_pointer_get(&exploration->failure)) return;
  g_autofree char *path = g_strdup_printf("%s/%llu.json", exploration->scratch,
                                          (unsigned long long)seed),
                  *quoted = g_shell_quote(path);
  g_autofree char *given = options_variable(exploration->options);
  g_autofree char *options =
      g_strdup_printf("%s --no-progress --schedule=random --seed=%llu --json=%s", given,
                      (unsigned long long)seed, quoted);
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "CUEMU_OPTIONS", options, true);
  JobResult result = job_run(&(Job){exploration->command,
                                    NULL,
                                    exploration->input,
                                    environment,
                                    {.seconds = exploration->seconds, .output_bytes = MAX_OUTPUT}});
  json_t *report = report_of_run(json_load_file(path, JSON_ALLOW_NUL, NULL), seed, &result);
  g_unlink(path);
  g_mutex_lock(&exploration->lock);
  if (!exploration->failure) g_atomic_pointer_set(&exploration->failure, failure_of(&result, seed));
  outcomes_join(exploration->report, report);
  exploration->done++;
  if (isatty(STDERR_FILENO))
    fprintf(stderr, "cuemu: %llu schedules so far\r", (unsigned long long)exploration->done);
  g_mutex_unlock(&exploration->lock);
  json_decref(report);
  job_result_clear(&result);
}

static void print_forecast(const Exploration *exploration) {
  uint64_t all = exploration->seeds / exploration->shard.count, done = exploration->done;
  if (2 * done > all) return;
  if (done)
    fprintf(stderr, "cuemu: note: %llu schedules will take about %s\n", (unsigned long long)all,
            duration_of((double)PATIENCE * (double)all / (double)done).text);
  else
    fprintf(stderr, "cuemu: note: each of the %llu schedules takes more than %d s\n",
            (unsigned long long)all, PATIENCE);
  fputs("help: a smaller input makes each shorter, and --seeds=N tries fewer\n", stderr);
}

static void *forecast(void *context) {
  Exploration *exploration = context;
  gint64 until = g_get_monotonic_time() + PATIENCE * G_TIME_SPAN_SECOND;
  g_mutex_lock(&exploration->lock);
  while (!exploration->has_ended &&
         g_cond_wait_until(&exploration->ends, &exploration->lock, until)) {
  }
  if (!exploration->has_ended) print_forecast(exploration);
  g_mutex_unlock(&exploration->lock);
  return NULL;
}

static void run_seeds(Exploration *exploration, const Options *options) {
  GThread *forecaster =
      options->no_progress ? NULL : g_thread_try_new("forecast", forecast, exploration, NULL);
  in_parallel(exploration->seeds, options->jobs, run_seed, exploration);
  g_mutex_lock(&exploration->lock);
  exploration->has_ended = true;
  g_cond_signal(&exploration->ends);
  g_mutex_unlock(&exploration->lock);
  if (forecaster) g_thread_join(forecaster);
}

/* The run options, without those that apply to the exploration as a whole. */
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

static char *replay_line(const Exploration *exploration, const Request *request) {
  g_autoptr(GPtrArray) words = g_ptr_array_copy(exploration->options, NULL, NULL);
  g_ptr_array_extend(words, request->program, NULL, NULL);
  if (request->arguments->len) g_ptr_array_add(words, "--");
  g_ptr_array_extend(words, request->arguments, NULL, NULL);
  g_autofree char *line = shell_line(words),
                  *input = exploration->input ? g_shell_quote(exploration->input) : NULL;
  return g_strconcat(line, input ? " < " : NULL, input, NULL);
}

COMMAND(explore, "runs many random schedules, and shows how their results differ") {
  Exploration exploration = {
      .seeds = 100, .first_seed = 1, .shard = WHOLE, .report = outcomes_new()};
  Request request = parse_request(words, usage, own_option, &exploration);
  request_results(&request);
  const char *outputs[] = {request.options.json, request.options.sarif};
  for (size_t i = 0; exploration.input && i < COUNT_OF(outputs); i++)
    if (outputs[i]) output_check_input(outputs[i], exploration.input);
  /* Only a file can be read again by each run. */
  char *redirected = exploration.input ? NULL : os_path_behind(STDIN_FILENO);
  if (redirected && g_file_test(redirected, G_FILE_TEST_IS_REGULAR)) exploration.input = redirected;
  exploration.options = options_of_a_run(request.run_options);
  json_object_update_new(
      exploration.report,
      json_pack("{so sI sI s[II]}", "program", json_text(replay_line(&exploration, &request)),
                "first_seed", (json_int_t)exploration.first_seed, "seed_count",
                (json_int_t)exploration.seeds, "shard", (json_int_t)exploration.shard.index,
                (json_int_t)exploration.shard.count));
  exploration.command = request.arguments;
  g_ptr_array_insert(exploration.command, 0, executable_for_run(&request));
  exploration.scratch = folder_make_temporary();
  run_seeds(&exploration, &request.options);
  folder_remove(exploration.scratch);
  if (isatty(STDERR_FILENO)) fputs("\033[K", stderr);
  if (exploration.failure) fail("%s", exploration.failure);
  return outcomes_conclude(exploration.report, &request.options);
}

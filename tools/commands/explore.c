/* cuemu explore */
#include "base/duration.h"
#include "base/formats/report_format.h"
#include "tools/common/outcomes.h"
#include "tools/common/witness.h"
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: cuemu explore [options] PROGRAM [-- ARGUMENTS]\n\n"
    "Runs random schedules, and groups them by exit status and output. Then it runs the\n"
    "two accesses of each race in both orders, and shows what each order prints.\n\n"
    "  --seeds=N       how many (default: 100)\n"
    "  --seed=N        the first seed (default: 1)\n"
    "  --shard=I/N     runs every Nth seed; 'cuemu merge' joins the shards' --json files\n"
    "  --input=FILE    standard input for every run\n"
    "  --timeout=N     seconds of processor time for one run\n"
    "  --jobs=N        runs at a time (default: the cores that it may use)\n";

enum { MAX_SEEDS = 1000000, PATIENCE = 3 /* seconds */ };

typedef struct {
  uint64_t seeds, first_seed, seconds, done;
  Shard shard;
  char *input, *failure;
  Reruns reruns;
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

static json_t *report_of_run(const Rerun *run, uint64_t seed) {
  json_t *report = run->report ? json_incref(run->report) : json_object();
  EACH_JSON(finding, json_object_get(report, "findings"))
  json_object_set_new(finding, "seeds", json_pack("[I]", (json_int_t)seed));
  json_t *outcome = json_pack("{s[I]}", "seeds", (json_int_t)seed);
  json_object_update_new(outcome, rerun_outcome(run));
  json_object_set_new(report, "outcomes", json_pack("[o]", outcome));
  return report;
}

static void run_seed(uint64_t index, void *context) {
  Exploration *exploration = context;
  uint64_t seed = exploration->first_seed + index;
  if (!shard_has(exploration->shard, seed) || g_atomic_pointer_get(&exploration->failure)) return;
  g_autofree char *schedule =
      g_strdup_printf("--schedule=random --seed=%llu", (unsigned long long)seed);
  g_auto(Rerun) run = rerun(&exploration->reruns, schedule, exploration->seconds);
  json_t *report = report_of_run(&run, seed);
  g_mutex_lock(&exploration->lock);
  if (run.failure && !exploration->failure)
    g_atomic_pointer_set(&exploration->failure,
                         g_strdup_printf("seed %llu %s", (unsigned long long)seed, run.failure));
  outcomes_join(exploration->report, report);
  exploration->done++;
  if (isatty(STDERR_FILENO))
    fprintf(stderr, "cuemu: %llu schedules so far\r", (unsigned long long)exploration->done);
  g_mutex_unlock(&exploration->lock);
  json_decref(report);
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

COMMAND(explore, "runs many random schedules, and shows how their results differ") {
  Exploration exploration = {
      .seeds = 100, .first_seed = 1, .shard = WHOLE, .report = outcomes_new()};
  Request request = parse_request(words, usage, own_option, &exploration);
  exploration.reruns = reruns_begin(&request, exploration.input);
  json_object_update_new(
      exploration.report,
      json_pack("{so sI sI s[II]}", "program", json_text(exploration.reruns.line), "first_seed",
                (json_int_t)exploration.first_seed, "seed_count", (json_int_t)exploration.seeds,
                "shard", (json_int_t)exploration.shard.index, (json_int_t)exploration.shard.count));
  run_seeds(&exploration, &request.options);
  if (!exploration.failure)
    witnesses_find(exploration.report, &exploration.reruns, exploration.seconds,
                   request.options.jobs);
  reruns_end(&exploration.reruns);
  if (isatty(STDERR_FILENO)) fputs("\033[K", stderr);
  if (exploration.failure) fail("%s", exploration.failure);
  return outcomes_conclude(exploration.report, &request.options);
}

/* Comparing a running program with a recording.
 *
 * Whether the order of atomics or a clock can change a value is found by trying. While the first
 * difference is one that may vary, the program runs two more trials, and is then judged again with
 * what they showed. */
#include "tools/compare/comparison.h"
#include "tools/record/emulation.h"
#include "tools/recording/fields.h"
#include <unistd.h>

static void run_against(Comparison *comparison, Run run) {
  run.patches = &comparison->patches;
  comparison->sides.theirs = recording_open(comparison->their_path, true);
  comparison->sides.ours = emulation_start(run);
  compare_launches(comparison);
}

static const json_t *first_doubtful(const json_t *differences) {
  size_t i;
  const json_t *difference;
  json_array_foreach(differences, i, difference) {
    if (flag_field(difference, "may_vary")) return difference;
  }
  return NULL;
}

static void announce(const json_t *doubtful) {
  if (field_is(doubtful, "kind", "output")) {
    fputs("cuemu: a number in the output differs; running the program again to see whether it "
          "varies\n",
          stderr);
    return;
  }
  bool reads_clock = flag_field(doubtful, "reads_clock");
  fprintf(stderr,
          "cuemu: launch %llu differs and %s; running the program again to see whether %s\n",
          (unsigned long long)number_field(doubtful, "launch"),
          reads_clock ? "reads the clock" : "uses atomics",
          reads_clock ? "that matters" : "their order matters");
}

/* One trial takes the blocks in order, which is closer to a GPU than a random schedule is. */
static void run_trial(Comparison trial, Run run, bool varies_schedule) {
  unsigned number = ++trial.trials->count;
  g_autofree char *random = g_strdup_printf("--schedule=random --seed=%u", number);
  if (varies_schedule) run.more_options = number == 2 ? "--schedule=warp" : random;
  trial.resync = trial.is_trial = true;
  run_against(&trial, run);
  if (!json_array_size(trial.differences) && !trial.sides.ours->problem)
    g_ptr_array_add(trial.trials->outputs, trial.sides.ours);
  recording_free(trial.sides.theirs);
}

static uint64_t launch_of(const json_t *difference) {
  return json_is_integer(json_object_get(difference, "launch")) ? number_field(difference, "launch")
                                                                : UINT64_MAX;
}

/* Whether a rerun got as far as the first run. It may not have, for example if it could not be
 * given the same input. */
static bool does_as_well(const Comparison *repeat, const Comparison *first) {
  const json_t *now = json_array_get(repeat->differences, 0),
               *before = json_array_get(first->differences, 0);
  if (repeat->sides.ours->problem) return false;
  if (repeat->sides.ours->status != first->sides.ours->status) return !now;
  if (launch_of(now) != launch_of(before)) return launch_of(now) > launch_of(before);
  return number_field(now, "count") <= number_field(before, "count");
}

static void judge_again(Comparison *comparison, Comparison repeat, Run run) {
  if (field_is(json_array_get(comparison->differences, 0), "kind", "output")) {
    json_array_clear(comparison->differences);
    compare_endings(comparison);
    return;
  }
  run_against(&repeat, run);
  compare_endings(&repeat);
  if (does_as_well(&repeat, comparison)) *comparison = repeat;
}

void compare_with_run(Comparison *comparison, const char *executable, const Request *request,
                      const char *path) {
  comparison->their_path = path;
  comparison->trials = trials_new();
  Comparison fresh = *comparison;
  Run run = {.executable = executable,
             .request = request,
             .input_start = lseek(STDIN_FILENO, 0, SEEK_CUR)};
  run_against(comparison, run);
  emulation_check(comparison->sides.ours, executable);
  compare_endings(comparison);
  run.is_repeat = true;
  const json_t *seed = json_object_get(comparison->sides.ours->report, "seed"), *doubtful;
  g_autofree char *same_seed = g_strdup_printf("--seed=%lld", json_integer_value(seed));
  run.more_options = json_is_integer(seed) ? same_seed : NULL;
  while (fresh.trials->count < MOST_TRIALS &&
         (doubtful = first_doubtful(comparison->differences))) {
    if (!fresh.trials->count) announce(doubtful);
    for (int i = 0; i < 2; i++) run_trial(fresh, run, flag_field(doubtful, "uses_atomics"));
    judge_again(comparison, fresh, run);
  }
}

/* Comparing a running program with a recording.
 *
 * Whether the order of atomics or the clock can change a buffer is found by trying: if a launch
 * that uses them differs, pairs of schedules are compared with each other, and then the program is
 * judged again with that knowledge. */
#include "tools/compare/comparison.h"
#include "tools/compare/emulation.h"
#include "tools/compare/fields.h"
#include <unistd.h>

enum { MOST_PAIRS = 3 };

static void run_against(Comparison *comparison, Run run, Recording *theirs) {
  run.patches = &comparison->patches;
  comparison->sides.theirs = theirs;
  comparison->sides.ours = emulation_start(run);
  compare_launches(comparison);
}

static const json_t *first_doubtful(const json_t *differences) {
  size_t i;
  const json_t *difference;
  json_array_foreach(differences, i, difference) {
    if (flag_field(difference, "uses_atomics") || flag_field(difference, "reads_clock"))
      return difference;
  }
  return NULL;
}

static json_t *compare_two_schedules(Comparison trial, Run run, int pair) {
  g_autofree char *one = g_strdup_printf("--schedule=random --seed=%d", 2 * pair + 1),
                  *other = g_strdup_printf("--schedule=random --seed=%d", 2 * pair + 2);
  trial.resync = true;
  trial.their_path = NULL;
  run.more_options = pair == 1 ? "--schedule=warp" : one;
  Recording *theirs = emulation_start(run);
  run.more_options = other;
  run_against(&trial, run, theirs);
  return trial.differences;
}

/* A repeat that lacked the program's input, for example, does worse. */
static bool does_better(const Comparison *repeat, const Comparison *first) {
  const json_t *now = json_array_get(repeat->differences, 0),
               *before = json_array_get(first->differences, 0);
  if (repeat->sides.ours->problem || repeat->sides.ours->status != first->sides.ours->status)
    return !now;
  return !now || number_field(now, "launch") > number_field(before, "launch") ||
         json_array_size(repeat->differences) < json_array_size(first->differences);
}

void compare_with_run(Comparison *comparison, const char *executable, const Request *request,
                      const char *path) {
  comparison->their_path = path;
  Comparison fresh = *comparison;
  Run run = {.executable = executable,
             .request = request,
             .input_start = lseek(STDIN_FILENO, 0, SEEK_CUR)};
  run_against(comparison, run, recording_open(path, true));
  emulation_check(comparison->sides.ours, executable);
  const json_t *doubtful = first_doubtful(comparison->differences);
  if (!doubtful) return;
  bool reads_clock = flag_field(doubtful, "reads_clock");
  fprintf(stderr,
          "cuemu: launch %llu differs and %s; running the program again to see whether %s\n",
          (unsigned long long)number_field(doubtful, "launch"),
          reads_clock ? "reads the clock" : "uses atomics",
          reads_clock ? "that matters" : "their order matters");
  run.is_repeat = true;
  const json_t *seed = json_object_get(comparison->sides.ours->report, "seed");
  g_autofree char *same_seed = g_strdup_printf("--seed=%lld", json_integer_value(seed));
  run.more_options = json_is_integer(seed) ? same_seed : NULL;
  json_t *known = json_array();
  /* With few threads, two schedules may well take the same order. */
  for (int pair = 0; pair < MOST_PAIRS && first_doubtful(comparison->differences); pair++) {
    json_t *found = compare_two_schedules(fresh, run, pair);
    if (!first_doubtful(found)) continue;
    json_array_extend(known, found);
    Comparison repeat = fresh;
    repeat.schedule_differences = known;
    run_against(&repeat, run, recording_open(path, true));
    if (does_better(&repeat, comparison)) *comparison = repeat;
  }
}

/* The scheduler, with C functions as kernels, and strategies that script its choices. */
#include "base/run_options.h"
#include "emu/execute/new_grid.h"
#include "emu/execute/tasks/choice.h"
#include <criterion/criterion.h>
#include <string.h>

enum { LONGEST = 4096 };

static char trace[LONGEST];
static size_t traced;

/* Notes the running thread: 'a' is thread 0. */
static void step(void) { trace[traced++] = (char)('a' + cuemu_now.thread->rank); }

static void pause_at(uint32_t site) { cuemu_plain_volatile(NULL, site); }

static void with_barrier(const void *parameters) {
  (void)parameters;
  step();
  cuemu_now.site = 1;
  __cuemu_barrier(CUEMU_BARRIER_SYNC, 0);
  step();
}

static void with_volatiles(const void *parameters) {
  (void)parameters;
  pause_at(1);
  step();
  pause_at(2);
  step();
}

static const char *launch(CuemuEntry *body, uint32_t threads) {
  static const CuemuSite sites[3];
  static const CuemuModule module = {.sites = sites};
  static const uint32_t no_arrays[1];
  static CuemuKernel kernel = {
      .name = "test", .shared_variables = no_arrays, .stack_bytes = 1 << 16};
  static Queue *queue;
  if (!queue) queue = queue_new((StreamLabel){0});
  kernel.plain = body;
  emu_options.fast = true;
  emu_options.jobs = 1;
  traced = 0;
  task_submit(queue, grid_new(&(Launch){&module, &kernel, {1, 1, 1}, .block_dim = {threads, 1, 1}},
                              NULL, NULL));
  Frontier done = {0};
  device_frontier(&done);
  frontier_wait(&done);
  frontier_clear(&done);
  trace[traced] = '\0';
  return trace;
}

Test(scheduler, no_thread_passes_a_barrier_before_all_arrive) {
  cr_assert_str_eq(launch(with_barrier, 3), "abcabc");
}

Test(scheduler, lanes_take_turns_at_volatile_accesses) {
  const char *order = launch(with_volatiles, 3);
  cr_assert_eq(strlen(order), 6);
  cr_assert(order[0] != order[1] && order[1] != order[2] && order[0] != order[2], "%s", order);
}

Test(scheduler, the_old_emulator_runs_each_thread_to_its_end) {
  emu_options.schedule = SCHEDULE_DEVICEEMU;
  cr_assert_str_eq(launch(with_volatiles, 3), "aabbcc");
}

/* ---- Choices ---- */

static uint32_t script[LONGEST];
static size_t scripted, asked;

static void use_script(Strategy *strategy) {
  emu_options.schedule = SCHEDULE_RANDOM;
  emu_options.seed = 1;
  asked = 0;
  choices_use(strategy);
}

static uint32_t record(ChoiceKind kind, uint32_t count, ChoiceStream *stream) {
  return script[scripted++] = choose_by_seed(kind, count, stream);
}

static uint32_t replay(ChoiceKind kind, uint32_t count, ChoiceStream *stream) {
  (void)kind, (void)count, (void)stream;
  return script[asked++];
}

/* Each launch has another seed, so only the answers can make the two runs alike. */
Test(scheduler, recorded_choices_replay_a_schedule) {
  use_script(record);
  char *recorded = strdup(launch(with_volatiles, 20));
  use_script(replay);
  cr_assert_str_eq(launch(with_volatiles, 20), recorded);
  cr_assert_eq(asked, scripted);
  use_script(choose_by_seed);
  cr_assert_str_neq(launch(with_volatiles, 20), recorded);
  free(recorded);
}

/* Always preempts, and follows the script in which of two threads goes on. */
static uint32_t enumerate(ChoiceKind kind, uint32_t count, ChoiceStream *stream) {
  (void)count, (void)stream;
  if (kind != CHOICE_THREAD) return kind == CHOICE_PREEMPT_BLOCK;
  if (asked == scripted) script[scripted++] = 0;
  return script[asked++];
}

Test(scheduler, enumerated_choices_reach_every_interleaving) {
  char seen[LONGEST] = "";
  do {
    use_script(enumerate);
    const char *order = launch(with_volatiles, 2);
    if (!strstr(seen, order)) sprintf(seen + strlen(seen), "%s ", order);
    while (scripted && script[scripted - 1]++ == 1) scripted--;
  } while (scripted);
  cr_assert_eq(strlen(seen), strlen("aabb abab abba baab baba bbaa "), "%s", seen);
}

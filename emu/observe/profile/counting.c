/* --banks and --counters. Each block counts by itself, and adds to its launch's counts when it
 * ends.
 *
 * Without --banks, only a sample of a large launch is counted. The other blocks run as they would
 * anyway, so the program's results and findings stay the same. */
#include "base/array.h"
#include "emu/execute/sample.h"
#include "emu/execute/tasks/deferral.h"
#include "emu/execute/tasks/run.h"
#include "emu/observe/notes/block_note.h"
#include "emu/observe/profile/block_counts.h"
#include "emu/observe/profile/profile.h"
#include <pthread.h>
#include <unistd.h>

enum { SAMPLED_THREADS = 1 << 15, MOST_SAMPLED_BLOCKS = 256, SAMPLED_VISITS = 1024 };
/* The warp instructions from which a block is so long that only a few like it are counted. */
enum { LONG_BLOCK = 1 << 18 };

typedef struct {
  BlockNote note;
  RequestLog *log;
  Tally tally;
  KnownCosts known;
  BlockCounts counts;
} Counter;

/* The sums of a running launch. A sample always has the first and the last block, which are often
 * unlike the rest, so they stand only for themselves. */
typedef struct Sums {
  struct Part {
    uint64_t blocks;
    Tally tally;
    Activity activity;
  } ends, rest, few; /* `few` is a part of `rest` */
} Sums;

static _Thread_local BlockNote *counters;
static _Thread_local Counter *spare; /* a nested launch's thread ends too soon for one */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY_OF(LaunchTally) launches; /* by rising number */

static bool samples_by_itself(void) { return !emu_options.banks && !emu_options.counted_blocks; }
static uint32_t most_visits(void) { return samples_by_itself() ? SAMPLED_VISITS : UINT32_MAX; }

/* 0 for all that are checked. */
static uint64_t blocks_to_count(const Grid *grid) {
  uint64_t wanted = samples_by_itself()
                        ? smaller(MOST_SAMPLED_BLOCKS, SAMPLED_THREADS / grid->thread_count)
                        : emu_options.counted_blocks;
  return wanted < grid->block_count && !emu_options.sample_blocks ? wanted : 0;
}

static void launched(Grid *grid) {
  if (!grid->checked) return;
  grid->observed = true;
  grid->observed_blocks = blocks_to_count(grid);
  pthread_mutex_lock(&lock);
  ARRAY_RESERVE(&launches, 1);
  size_t at = launches.count++;
  for (; at && launches.items[at - 1].number > grid->number; at--)
    launches.items[at] = launches.items[at - 1];
  launches.items[at] = (LaunchTally){.launch = grid->launch, .number = grid->number};
  pthread_mutex_unlock(&lock);
}

/* ---- A block ---- */

static void take_request(void *context, const WarpAccess *request) {
  Counter *counter = context;
  Tallied tallied = tally_request(&counter->tally, &counter->known, counter->note.block, request);
  if (emu_counts_work()) count_request(&counter->counts, request, tallied.line, tallied.counts);
}

static void take_serialised(void *context, const WarpAccess *request) {
  count_serialised(&((Counter *)context)->counts, request);
}

static void take_outcome(void *context, uint32_t site, uint32_t warp, uint32_t lanes) {
  count_outcome(&((Counter *)context)->counts, site, warp, lanes);
}

static void block_begins(Block *block) {
  if (!sample_is_observed(block->grid, block->rank)) return;
  Counter *counter = spare ? spare : emu_alloc(sizeof *counter);
  if (!spare) counter->log = request_log_new(false);
  spare = NULL;
  request_log_begin(counter->log, block, take_request, counter);
  note_add(&counters, &counter->note, block);
  if (!emu_counts_work()) return;
  request_log_count_work(counter->log, take_serialised, take_outcome, most_visits());
  counts_begin(&counter->counts, block);
}

/* NULL if the block is not counted. */
static Counter *counter_of(const Block *block) {
  return block->step_log ? note_find(&counters, block) : NULL;
}

static void accessed(const Access *access) {
  Counter *counter = counter_of(current_block);
  if (counter) request_log_access(counter->log, access, 0);
}

static void looped(uint32_t site) {
  Counter *counter = counter_of(current_block);
  if (counter) request_log_loop(counter->log, site);
}

static void branched(uint32_t site) { request_log_outcome(counter_of(current_block)->log, site); }

static void barrier_opens(Block *block) {
  Counter *counter = counter_of(block);
  if (!counter) return;
  request_log_flush(counter->log);
  if (emu_counts_work()) count_barrier(&counter->counts);
}

static int compare_numbers(const void *number, const void *launch) {
  return three_way(*(const uint64_t *)number, ((const LaunchTally *)launch)->number);
}

static LaunchTally *tally_of(uint64_t number) {
  return bsearch(&number, launches.items, launches.count, sizeof *launches.items, compare_numbers);
}

static void add_to_part(struct Part *part, const Counter *counter) {
  part->blocks++;
  tally_merge(&part->tally, &counter->tally);
  activity_add(&part->activity, &counter->counts.activity, 1);
}

/* Only the few blocks that are always counted decide whether the others are, so the result does not
 * depend on which block ends first. */
static void add_to_launch(const Block *block, const Counter *counter, bool has_scaled) {
  Grid *grid = block->grid;
  bool is_among_few = sample_is_among_few(grid, block->rank);
  if (is_among_few && has_scaled && !emu_options.sample_blocks &&
      activity_instructions(&counter->counts.activity) >= LONG_BLOCK)
    grid->observes_few = true;
  pthread_mutex_lock(&lock);
  LaunchTally *launch = tally_of(grid->number);
  if (!launch->sums) launch->sums = emu_alloc(sizeof(Sums));
  bool is_end = grid->observed_blocks && (block->rank == 0 || block->rank == grid->block_count - 1);
  add_to_part(is_end ? &launch->sums->ends : &launch->sums->rest, counter);
  if (is_among_few && !is_end && samples_by_itself()) add_to_part(&launch->sums->few, counter);
  launch->counted_blocks += !block->live;
  launch->has_scaled_rounds |= has_scaled;
  pthread_mutex_unlock(&lock);
}

static void block_ends(Block *block) {
  Counter *counter = note_take(&counters, block);
  if (!counter) return;
  counter->tally.approximate = !request_log_end(counter->log);
  add_to_launch(block, counter,
                emu_counts_work() &&
                    counts_end(&counter->counts, counter->log, most_visits(), &counter->tally));
  tally_clear(&counter->tally);
  if (!spare && !block->grid->task.is_nested) {
    spare = counter;
    return;
  }
  request_log_free(counter->log);
  counts_free(&counter->counts);
  free(counter);
}

/* ---- A launch ---- */

static void sum_up(LaunchTally *launch, Grid *grid, Sums *sums) {
  struct Part *sample = grid->observes_few ? &sums->few : &sums->rest;
  if (grid->observes_few) launch->counted_blocks = sums->ends.blocks + sample->blocks;
  uint64_t rest = grid->block_count - sums->ends.blocks;
  tally_scale(&sample->tally, rest, sample->blocks);
  tally_merge(&launch->tally, &sums->ends.tally);
  tally_merge(&launch->tally, &sample->tally);
  tally_sort(&launch->tally);
  if (!emu_counts_work() || !grid->launch.module->work_count) return;
  activity_add(&sums->ends.activity, &sample->activity, (double)rest / (double)sample->blocks);
  activity_complete(&sums->ends.activity,
                    (double)launch->counted_blocks / (double)grid->block_count);
  launch->profile = profile_launch(grid, &sums->ends.activity);
}

static void free_sums(Sums *sums) {
  tally_clear(&sums->ends.tally);
  tally_clear(&sums->rest.tally);
  activity_clear(&sums->ends.activity);
  activity_clear(&sums->rest.activity);
  tally_clear(&sums->few.tally);
  activity_clear(&sums->few.activity);
  free(sums);
}

static void count_own(LaunchTally *launch, Grid *grid) {
  sum_up(launch, grid, launch->sums);
  double work = activity_instructions(&launch->sums->ends.activity);
  double share = (double)launch->counted_blocks / (double)grid->block_count;
  launch->lends_counts = launch->profile && deferral_note_work(grid, work, work * share);
}

/* Its time is modelled anew, since L2 and managed memory may hold other data by now. */
static void borrow(LaunchTally *launch, Grid *grid) {
  const LaunchTally *lender = tally_of(grid->lender);
  launch->borrows_counts = true;
  launch->lender = lender->number;
  tally_merge(&launch->tally, &lender->tally);
  launch->profile = profile_launch(grid, &lender->sums->ends.activity);
  deferral_note_work(grid, activity_instructions(&lender->sums->ends.activity), 0);
}

static bool has_failed(const Grid *grid) {
  return grid->faulted || (grid->abandoned && !grid->is_dropped);
}

/* After a fault, even the blocks that did end may have gone another way. */
static void model_launch(Grid *grid) {
  pthread_mutex_lock(&lock);
  LaunchTally *launch = tally_of(grid->number);
  launch->is_finished = (launch->sums || grid->borrows_counts) && !has_failed(grid);
  if (launch->is_finished) (grid->borrows_counts ? borrow : count_own)(launch, grid);
  if (launch->sums && !launch->lends_counts) {
    free_sums(launch->sums);
    launch->sums = NULL;
  }
  bool has_profile = launch->profile;
  pthread_mutex_unlock(&lock);
  if (!has_profile && emu_counts_work() && (grid->task.started || grid->borrows_counts))
    profile_uncounted_launch(grid);
}

static void withdraw_figures(const Grid *grid) {
  pthread_mutex_lock(&lock);
  LaunchTally *launch = tally_of(grid->number);
  launch->is_finished = false;
  free(launch->profile);
  launch->profile = NULL;
  pthread_mutex_unlock(&lock);
}

static void grid_ends(Grid *grid) {
  if (!grid->checked) {
    if (emu_counts_work() && grid->task.started) profile_uncounted_launch(grid);
  } else if (!grid->task.is_modelled) {
    model_launch(grid);
  } else if (has_failed(grid)) {
    withdraw_figures(grid);
  }
}

static json_t *launch_json(const LaunchTally *launch) {
  json_t *json = launch_tally_json(launch);
  if (emu_counts_work())
    json_object_update_new(
        json, json_pack("{si so}", "process", getpid(), "profile", profile_json(launch)));
  if (launch->borrows_counts)
    json_object_set_new(json, "counts_from", json_integer((json_int_t)launch->lender));
  return json;
}

static void reports(json_t *report) {
  json_t *list = json_array();
  pthread_mutex_lock(&lock);
  for (size_t i = 0; (emu_options.json || emu_options.timeline) && i < launches.count; i++)
    json_array_append_new(list, launch_json(&launches.items[i]));
  if (emu_options.banks) launch_tallies_print(launches.items, launches.count, stderr);
  if (emu_options.profile) profiles_print(launches.items, launches.count, stderr);
  pthread_mutex_unlock(&lock);
  json_object_set_new(report, "launches", list);
}

__attribute__((constructor(103))) static void start_counting(void) {
  static Observer observer = {.launched = launched,
                              .grid_ends = grid_ends,
                              .grid_is_foreseen = model_launch,
                              .block_begins = block_begins,
                              .block_ends = block_ends,
                              .accessed = accessed,
                              .looped = looped,
                              .branched = branched,
                              .barrier_opens = barrier_opens};
  static Listener listener = {.reports = reports};
  if (!emu_options.banks && !emu_counts_work()) return;
  if (emu_options.fast)
    emu_fail("%s needs the checked engine; leave out --fast", emu_options.banks      ? "--banks"
                                                              : emu_options.gpu_time ? "--gpu-time"
                                                              : emu_options.profile  ? "--profile"
                                                                                    : "--counters");
  observer_add(&observer);
  listener_add(&listener);
}

#include "emu/execute/forecast.h"
#include "base/duration.h"
#include "emu/execute/sample.h"
#include "emu/execute/tasks/deferral.h"
#include "emu/execute/tasks/progress.h"
#include "emu/execute/tasks/queue.h"
#include "emu/execute/tasks/run.h"
#include "emu/report/report.h"
#include <math.h>

/* Times are in seconds. */
enum {
  FIRST_ESTIMATE = 1, /* an earlier one would mostly measure page faults */
  PATIENCE = 3,       /* leaves two of five seconds for building and starting the program */
  LONG_WAIT = 10,
  SURPRISE = 10,
  SUGGESTED_SAMPLE = 4
};

static uint64_t begun, first_began_at, ticked_at;
static double begun_threads;
static double busy; /* for how long the device has had work, or the host has waited for it */
static bool wants_a_launch; /* none was running at the last tick */
static double announced;    /* the whole time that the last note led the user to expect */

static struct {
  uint64_t series, count, first_began_at, last_began_at;
} repeats;

typedef struct {
  double elapsed, left; /* of the running launch; while no block has ended, `left` is a minimum */
  uint64_t ended, queued;
  double queued_time;
} Outlook;

static double seconds_of(uint64_t nanoseconds) { return (double)nanoseconds / SECOND; }

static double threads_of(const Grid *grid) {
  return (double)grid->block_count * grid->thread_count;
}

/* The fast engine counts blocks only at the end of a whole claim. */
static uint64_t blocks_under_way(const Grid *grid) {
  uint64_t count = grid->fast || grid->launch.cooperative ? grid->next_block : grid->workers;
  return smaller(larger(1, count), grid->block_count);
}

/* A profiler does not count the repeats of a long launch, so only other repeats tell their pace. */
static double time_of_repeat(const Grid *grid) {
  if (!grid->borrows_counts || repeats.count < 2) return 0;
  return seconds_of(repeats.last_began_at - repeats.first_began_at) / (double)(repeats.count - 1);
}

static void note_repeat(const Grid *grid) {
  repeats.last_began_at = os_nanoseconds();
  if (repeats.series != grid->task.series) {
    repeats.series = grid->task.series;
    repeats.first_began_at = repeats.last_began_at;
    repeats.count = 0;
  }
  repeats.count++;
}

/* A launch of the same kernel is taken to cost as much for each block. Any other is taken to cost
 * the average of those that have ended, and less if it has fewer threads. */
static void add_queued(Outlook *outlook, const Grid *grid) {
  double earlier = busy - outlook->elapsed;
  double usual = begun > 1 && earlier > 0 ? earlier / (double)(begun - 1) : 0;
  double usual_threads = fmax(1, (begun_threads - threads_of(grid)) / fmax(1, (double)begun - 1));
  double per_block = (outlook->elapsed + outlook->left) / (double)grid->block_count;
  for (uint32_t slot = 1; slot < queues.count; slot++) {
    for (const Task *task = queues.all[slot]->first; task; task = task->next) {
      if (task->started || task->record.kind != TASK_GRID) continue;
      const Grid *later = (const Grid *)task;
      bool is_alike = later->launch.kernel == grid->launch.kernel && outlook->elapsed > usual;
      outlook->queued++;
      if (task->series && task->series == grid->task.series)
        outlook->queued_time += time_of_repeat(grid);
      else
        outlook->queued_time += is_alike ? per_block * (double)later->block_count
                                         : usual * fmin(1, threads_of(later) / usual_threads);
    }
  }
}

static bool is_sampled(const Grid *grid) {
  return grid->observed && grid->observed_blocks && !grid->launch.cooperative;
}

/* The first blocks of a sampled launch are slow, since they are counted and meet fresh pages. So
 * its pace is taken from later ones, once those have their share of counted blocks. Returns the
 * seconds for a block, or 0 if that is not known yet. */
static double sampled_pace(const Grid *grid, uint64_t now) {
  static uint64_t began_at, since, ended_then;
  uint64_t ended = grid->ended;
  if (began_at != grid->began_at || ended_then < grid->workers) {
    began_at = grid->began_at;
    since = now;
    ended_then = ended;
  }
  uint64_t counted = grid->observes_few ? FEW_OBSERVED_BLOCKS : grid->observed_blocks;
  double span = seconds_of(now - since);
  if (span < FIRST_ESTIMATE || ended - ended_then < grid->block_count / counted) return 0;
  return span / (double)(ended - ended_then);
}

static Outlook outlook_of(const Grid *grid, uint64_t now) {
  Outlook outlook = {grid->began_at ? seconds_of(now - grid->began_at) : 0, .ended = grid->ended};
  /* The blocks of a cooperative launch advance together, and all end at about the same time. */
  uint64_t done =
      outlook.ended && !grid->launch.cooperative ? outlook.ended : blocks_under_way(grid);
  if (is_sampled(grid))
    outlook.left = sampled_pace(grid, now) * (double)(grid->block_count - outlook.ended);
  else if (outlook.elapsed >= FIRST_ESTIMATE)
    outlook.left = outlook.elapsed * (double)(grid->block_count - done) / (double)done;
  add_queued(&outlook, grid);
  return outlook;
}

static bool is_one_launch(const Outlook *outlook) {
  return outlook->elapsed >= FIRST_ESTIMATE &&
         2 * (outlook->elapsed + outlook->left) > busy + outlook->left;
}

static bool is_due(const Outlook *outlook, uint64_t now) {
  double left = outlook->left + outlook->queued_time, span = seconds_of(now - first_began_at);
  if (announced) return busy + left > SURPRISE * announced;
  if (left >= LONG_WAIT && outlook->ended) return true;
  if (is_one_launch(outlook) && outlook->ended && left < FIRST_ESTIMATE) return false;
  /* Between tiny launches, some of the time goes to the host. */
  return busy >= PATIENCE || (span >= PATIENCE && busy >= span / 2);
}

static void print_one_launch(const Outlook *outlook, const Grid *grid) {
  unsigned long long blocks = grid->block_count;
  const char *name = grid->launch.kernel->name;
  fprintf(stderr, "cuemu: note: %.*s has run for %s", short_name_length(name), name,
          duration_of(outlook->elapsed).text);
  if (outlook->ended)
    fprintf(stderr, ", and needs about %s more for the rest of its %llu blocks",
            duration_of(outlook->left).text, blocks);
  else if (outlook->left > 0)
    fprintf(stderr, " on the first of its %llu blocks, so expect more than %s", blocks,
            duration_of(outlook->elapsed + outlook->left).text);
  else
    fprintf(stderr, " and no block has ended, so expect more than %s; it may be in an endless loop",
            duration_of(outlook->elapsed).text);
}

static void print_many_launches(void) {
  double each = busy / (double)begun;
  unsigned long long batch = 1;
  while (each * (double)batch < 1) batch *= 10;
  fprintf(stderr, "cuemu: note: %llu launches have taken %s so far, which is about %s for each",
          (unsigned long long)begun, duration_of(busy).text,
          duration_of(each * (double)batch).text);
  if (batch > 1) fprintf(stderr, " %llu", batch);
}

static void print_help(const Grid *grid) {
  bool can_sample = !emu_options.sample_blocks && !sample_obstacle(grid) &&
                    grid->block_count >= (uint64_t)2 * SUGGESTED_SAMPLE;
  if (!grid->checked)
    fputs("help: it runs without checks already, so only a smaller input shortens it\n", stderr);
  else if (can_sample)
    fprintf(stderr,
            "help: --sample-blocks=%d %s only %d blocks of each launch, and misses faults in the "
            "others\n",
            SUGGESTED_SAMPLE, emu_options.banks ? "counts and checks" : "checks", SUGGESTED_SAMPLE);
  else if (grid->observed || report_journal.must_check)
    fputs("help: use a smaller input, or --kernels=PATTERN to check only other kernels\n", stderr);
  else
    fputs("help: a smaller input keeps every check; --fast is quicker, but finds no faults\n",
          stderr);
}

static void consider(const Grid *grid, uint64_t now) {
  if (busy < FIRST_ESTIMATE) return;
  Outlook outlook = outlook_of(grid, now);
  bool lacks_pace = is_sampled(grid) && is_one_launch(&outlook) && outlook.left == 0;
  if ((lacks_pace && (outlook.ended || outlook.elapsed < LONG_WAIT)) || !is_due(&outlook, now))
    return;
  announced = busy + outlook.left + outlook.queued_time;
  progress_wipe();
  if (is_one_launch(&outlook) || begun == 1)
    print_one_launch(&outlook, grid);
  else
    print_many_launches();
  if (outlook.queued_time >= 1)
    fprintf(stderr, "; the %llu queued behind may take %s", (unsigned long long)outlook.queued,
            duration_of(outlook.queued_time).text);
  fputc('\n', stderr);
  print_help(grid);
  if (emu_options.timeline && report_journal.must_check && outlook.queued_time >= LONG_WAIT)
    fputs("help: Ctrl-C ends the program, and the profiler then shows what has run\n", stderr);
}

/* A tick rarely finds a tiny launch running, so the next one to begin stands in. */
void forecast_grid_begins(const Grid *grid) {
  if (!begun++) first_began_at = ticked_at = os_nanoseconds();
  if (grid->borrows_counts) note_repeat(grid);
  begun_threads += threads_of(grid);
  if (wants_a_launch) consider(grid, os_nanoseconds());
  wants_a_launch = false;
}

void forecast_tick(void) {
  uint64_t now = os_nanoseconds();
  const Grid *grid = oldest_running_grid();
  bool is_busy = begun && (queues.pending || queues.waiters) && !deferral_holds();
  /* A process that was stopped for a while has not been busy meanwhile. */
  if (is_busy) busy += seconds_of(smaller(now - ticked_at, SECOND));
  ticked_at = now;
  wants_a_launch = is_busy && !grid;
  if (grid) consider(grid, now);
}

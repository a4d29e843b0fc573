/* A worker is a host thread that runs blocks.
 *
 * It runs one block to its end before it starts the next. It keeps several resident only while its
 * blocks wait for something outside themselves, or under a random schedule. */
#include "base/util.h"
#include "emu/check/order/clock.h"
#include "emu/execute/fibers/block.h"
#include "emu/execute/fibers/cluster.h"
#include "emu/execute/fibers/deadlock.h"
#include "emu/execute/sample.h"
#include "emu/execute/tasks/progress.h"
#include "emu/execute/tasks/run.h"
#include "emu/execute/vectors/runner.h"
#include <stdlib.h>

enum {
  MAX_RESIDENT_THREADS = 132 * 2048, /* as on an H100 */
  MAX_RESIDENT_BLOCKS = 132 * 32,
  RANDOM_RESIDENTS = 4,
  KEPT_BLOCKS = 8,
  /* If blocks spin and yet change memory, more blocks are started after this many rounds. */
  BUSY_ROUNDS = 64,
  ROUNDS_PER_YIELD = 64
};

/* This worker's part in one grid. */
typedef struct Share {
  Grid *grid;
  uint64_t next, end; /* turns claimed but not begun */
  unsigned residents;
  /* After the vector engine has given a block up, this many go straight to fibers. The pause
   * doubles with each failure in a row, so a launch that fails everywhere loses little time. */
  uint64_t pause, paused_turns;
  struct Share *older;
} Share;

typedef struct {
  Share *shares;
  FastRunner *fast, *grouped;
  Block *residents[MAX_RESIDENT_BLOCKS], *spares[KEPT_BLOCKS];
  unsigned resident_count, resident_threads, spare_count;
  unsigned next; /* in this round */
  unsigned rounds, idle_rounds;
  bool spun, advanced; /* in this round */
  ChoiceStream stream, overlap_stream;
  bool is_alone; /* it takes nothing from the queues */
} Worker;

static bool has_run_early(const Grid *grid, uint64_t turn) {
  return grid->early_blocks && turn < grid->block_count && sample_has_rank(grid, turn);
}

static bool has_turn(Share *share) {
  if (share->grid->abandoned || share->grid->faulted) return false;
  for (;;) {
    while (share->next < share->end && has_run_early(share->grid, share->next)) share->next++;
    if (share->next < share->end) return true;
    uint64_t count = grid_claim(share->grid, &share->next);
    share->end = share->next + count;
    if (!count) return false;
  }
}

static uint64_t next_rank(const Share *share) {
  Grid *grid = share->grid;
  return share->next < grid->block_count ? grid_block_at(grid, share->next)
                                         : sample_rank(grid, share->next - grid->block_count);
}

static void recycle(Worker *worker, Block *block) {
  if (worker->spare_count < KEPT_BLOCKS)
    worker->spares[worker->spare_count++] = block;
  else
    block_free(block);
}

static void leave_finished_grids(Worker *worker) {
  for (Share **link = &worker->shares, *share; (share = *link);) {
    if (share->residents || has_turn(share)) {
      link = &share->older;
      continue;
    }
    *link = share->older;
    for (Block *left; (left = cluster_take_unneeded(share->grid, true));) recycle(worker, left);
    tasks_leave(&share->grid->task);
    free(share);
  }
}

static void begin_block(Worker *worker, Share *share) {
  Block *block = worker->spare_count ? worker->spares[--worker->spare_count] : block_new();
  block->share = share;
  block_begin(block, share->grid, next_rank(share));
  share->next++;
  share->residents++;
  worker->resident_threads += share->grid->thread_count;
  worker->residents[worker->resident_count++] = block;
}

static void end_block(Worker *worker, unsigned at) {
  Block *block = worker->residents[at];
  block_end(block);
  progress_count(block->grid, 1);
  block->share->residents--;
  worker->resident_threads -= block->grid->thread_count;
  for (worker->resident_count--; at < worker->resident_count; at++)
    worker->residents[at] = worker->residents[at + 1];
  const Grid *grid = block->grid;
  if (cluster_size(&grid->launch) == 1)
    recycle(worker, block);
  else
    while ((block = cluster_take_unneeded(grid, false))) recycle(worker, block);
  worker->rounds = 0;
  leave_finished_grids(worker);
}

/* Runs the share's next blocks to their end. False if the next one needs fibers. */
static bool run_fast(Worker *worker, Share *share) {
  Grid *grid = share->grid;
  if (!grid->fast) return false;
  uint64_t rank = grid_block_at(grid, share->next);
  if (grid->checked && sample_includes(grid, rank)) return false;
  uint64_t count = grid->checked ? 1 : share->end - share->next;
  if (!worker->fast) worker->fast = fast_runner_new(false);
  if (worker->resident_count) watch_restart(); /* these blocks may be what the others wait for */
  fast_run(worker->fast, grid, rank, count);
  share->next += count;
  progress_count(grid, count);
  return true;
}

/* Runs the share's next block to its end, with checks. False if it needs fibers. */
static bool run_grouped(Worker *worker, Share *share) {
  Grid *grid = share->grid;
  const TaskOrder *order = &grid->task.order;
  if (!grid->grouped || order->is_interleaved || task_overlaps_any(order)) return false;
  if (grid->observed && sample_is_observed(grid, next_rank(share))) return false;
  if (share->paused_turns) {
    share->paused_turns--;
    return false;
  }
  if (!worker->grouped) worker->grouped = fast_runner_new(true);
  if (worker->resident_count) watch_restart();
  if (!fast_try_block(worker->grouped, grid, next_rank(share))) {
    share->paused_turns = share->pause;
    share->pause = 2 * share->pause + 1;
    grid->given_up++;
    return false;
  }
  share->pause = 0;
  share->next++;
  progress_count(grid, 1);
  return true;
}

static void take_on(Worker *worker, Task *task) {
  if (task->record.kind == TASK_GRID) {
    Share *share = emu_alloc(sizeof *share);
    *share = (Share){.grid = (Grid *)task, .older = worker->shares};
    worker->shares = share;
    return;
  }
  current_task = task;
  if (device_health() == DEVICE_HEALTHY || task->runs_after_failure) task->run(task);
  current_task = NULL;
  tasks_leave(task);
}

/* Starts one more block, doing any other work that comes first. False if there is none or no room.
 */
static bool admit(Worker *worker) {
  if (worker->resident_count == MAX_RESIDENT_BLOCKS ||
      worker->resident_threads >= MAX_RESIDENT_THREADS)
    return false;
  for (;;) {
    for (Share *share = worker->shares; share; share = share->older) {
      while (has_turn(share)) {
        if (run_fast(worker, share) || run_grouped(worker, share)) continue;
        begin_block(worker, share);
        return true;
      }
    }
    leave_finished_grids(worker);
    Task *task = worker->is_alone ? NULL : tasks_take(worker->resident_count == 0);
    if (!task) return false;
    take_on(worker, task);
  }
}

/* One at a time would make a barrier among many blocks take quadratic time. */
static bool admit_more(Worker *worker) {
  /* An early block may be waiting for one of the rest. */
  for (Share *share = worker->shares; share; share = share->older) share->grid->holds_rest = false;
  unsigned wanted = 1 + worker->resident_count / 4, admitted = 0;
  while (admitted < wanted && admit(worker)) admitted++;
  return admitted;
}

/* Blocks that wait in a launch that has faulted may be waiting for one that will never start. */
static bool abandon_faulted_grids(Worker *worker) {
  bool any = false;
  for (Share *share = worker->shares; share; share = share->older)
    if (share->grid->faulted) any = share->grid->abandoned = true;
  return any;
}

static void end_round(Worker *worker) {
  if (worker->spun) tasks_worker_stalled();
  bool starved = worker->spun && (!worker->advanced || ++worker->rounds % BUSY_ROUNDS == 0);
  bool stuck = watch_after_round(worker->resident_threads);
  bool admitted = (starved || stuck) && (abandon_faulted_grids(worker) || admit_more(worker));
  if (admitted)
    watch_restart();
  else if (stuck)
    watch_confirm(worker->residents, worker->resident_count);
  /* What they wait for may be up to a thread that has no core. */
  if (starved && !admitted && ++worker->idle_rounds % ROUNDS_PER_YIELD == 0) sched_yield();
  worker->next = 0;
  worker->spun = worker->advanced = false;
}

static void run_one(Worker *worker) {
  bool random = emu_options.schedule == SCHEDULE_RANDOM;
  unsigned at = worker->next;
  if (random && worker->residents[at]->slice.preempted)
    at = choose(CHOICE_BLOCK, worker->resident_count, &worker->stream);
  Block *block = worker->residents[at];
  if (block_run(block)) {
    end_block(worker, at);
    watch_restart();
    worker->advanced = true;
    worker->next -= at < worker->next;
  } else if (!block->slice.preempted || block->slice.spun) {
    if (!block->slice.spun) tasks_note_long(&block->grid->task);
    worker->spun |= block->slice.spun;
    worker->advanced |= block->slice.advanced;
    worker->next += at == worker->next;
  }
  if (worker->next < worker->resident_count) return;
  if (worker->resident_count) end_round(worker);
  worker->next = 0;
}

/* Work that is taken beside a launch gets ahead of it: a copy or a free is over before the resident
 * blocks take a step. So the launches in hand have to go on alone at times. */
static bool wants_more(Worker *worker) {
  for (Share *share = worker->shares; share; share = share->older)
    if (has_turn(share)) return true;
  return !worker->resident_count || choose(CHOICE_OVERLAP, 2, &worker->overlap_stream) == 0;
}

static void serve(void) {
  CuemuNow now = {0};
  cuemu_worker = &now;
  clock_reuse_nodes();
  Worker *worker = emu_alloc(sizeof *worker);
  worker->stream = mix_bits(emu_options.seed);
  worker->overlap_stream = mix_bits(worker->stream);
  unsigned wanted = emu_options.schedule == SCHEDULE_RANDOM ? RANDOM_RESIDENTS : 1;
  for (unsigned before = 1;;) {
    /* Looking for work takes a lock, so look only when a block has left. */
    if (worker->resident_count < before)
      while (worker->resident_count < wanted && wants_more(worker) && admit(worker)) {
      }
    before = worker->resident_count;
    run_one(worker);
  }
}

static void run_alone(Task *task) {
  CuemuNow now = {0}, *before = cuemu_worker;
  cuemu_worker = &now;
  Worker *worker = emu_alloc(sizeof *worker);
  worker->is_alone = true;
  take_on(worker, task);
  while (worker->resident_count || admit(worker)) run_one(worker);
  while (worker->spare_count) block_free(worker->spares[--worker->spare_count]);
  fast_runner_free(worker->fast);
  fast_runner_free(worker->grouped);
  free(worker);
  cuemu_worker = before;
}

__attribute__((constructor(102))) static void offer_workers(void) {
  tasks_use_workers((WorkerBodies){serve, run_alone});
}

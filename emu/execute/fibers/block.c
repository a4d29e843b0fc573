/* The life of a block and of its threads. */
#include "emu/execute/fibers/block.h"
#include "base/invariant.h"
#include "base/os.h"
#include "base/run_options.h"
#include "emu/execute/fibers/cluster.h"
#include "emu/execute/fibers/deadlock.h"
#include "emu/execute/fibers/handoff.h"
#include "emu/execute/fibers/schedule.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/weak/weak_memory.h"
#include "emu/memory/address_space.h"
#include "emu/memory/segment.h"
#include <stdlib.h>
#include <string.h>

enum { SWITCHES_PER_RUN = 1 << 20 };

/* Only workers have their own. */
static CuemuNow nothing_runs;
_Thread_local CuemuNow *cuemu_worker = &nothing_runs;
_Thread_local Block *current_block;

Block *block_new(void) {
  Block *block = address_space_reserve(sizeof *block, "a block's threads");
  segment_create(&block->segment);
  return block;
}

static void drop_fibers(Block *block) {
  for (Thread *thread = block->threads; thread < block->threads + block->thread_count; thread++) {
    if (thread->fiber) fiber_drop(thread->fiber);
    thread->fiber = NULL;
  }
}

void block_free(Block *block) {
  drop_fibers(block);
  if (block->checked) check_free(block->checked);
  segment_destroy(&block->segment);
  stacks_destroy(&block->stacks);
  os_unreserve(block, sizeof *block);
}

static void number_threads(Block *block) {
  CuemuDim shape = block->grid->launch.block_dim;
  if (memcmp(&shape, &block->shape, sizeof shape) == 0) return;
  block->shape = shape;
  for (uint32_t rank = 0; rank < block->thread_count; rank++) {
    block->threads[rank].abi.rank = rank;
    block->threads[rank].abi.index = dim_unrank(shape, rank);
  }
}

static uint32_t unstopped_threads(void *executor, uint32_t warp) {
  Block *block = executor;
  handoff_catch_up(block);
  return block->warps[warp].live & ~block->warps[warp].at_barrier;
}

static bool is_alone(void *executor) { return task_is_alone(&((Block *)executor)->grid->task); }

static void begin_checks(Block *block, Grid *grid) {
  if (!block->checked) block->checked = check_new();
  check_begin_launch(block->checked,
                     &(CheckedLaunch){.task = &grid->task.order,
                                      .launch = &grid->launch,
                                      .number = grid->number,
                                      .parameters = grid->parameters,
                                      .segment = &block->segment,
                                      .stacks = {block->stacks.slab, block->stacks.slab_size},
                                      .is_observed = grid->followed,
                                      .executor = block,
                                      .unstopped_threads = unstopped_threads,
                                      .is_alone = is_alone});
}

static void begin_launch(Block *block, Grid *grid) {
  drop_fibers(block); /* idle ones stand in the last launch's kernel, and hold its arguments */
  block->launch = grid->number + 1;
  block->blocks_begun = 0;
  block->thread_count = grid->thread_count;
  block->warp_count = round_up(grid->thread_count, WARP_SIZE) / WARP_SIZE;
  number_threads(block);
  for (Thread *thread = block->threads; thread < block->threads + block->thread_count; thread++) {
    thread_reset(thread);
    thread->abi.locals = NULL;
    thread->abi.depth = 0;
  }
  stacks_prepare(&block->stacks, grid);
  if (grid->checked) begin_checks(block, grid);
}

static void fill_shared_memory(Block *block) {
  bool inherits = emu_options.schedule == SCHEDULE_DEVICEEMU;
  if (inherits && block->blocks_begun > 1) return;
  weak_forget_range(block->segment.fast.base, launch_segment_size(&block->grid->launch));
  SharedFill how = emu_options.shared_fill ? emu_options.shared_fill
                   : inherits              ? FILL_ZERO
                                           : FILL_POISON;
  segment_fill(&block->segment, &block->grid->launch, how,
               mix_bits(block->grid->seed + block->rank));
}

void block_begin(Block *block, Grid *grid, uint64_t rank) {
  if (grid->launch.kernel->recursive) memset(block->gpu_stacks, 0, sizeof block->gpu_stacks);
  block->grid = grid;
  if (block->launch != grid->number + 1) begin_launch(block, grid);
  block->blocks_begun++;
  block->rank = rank;
  block->live = grid->thread_count;
  block->current_warp = 0;
  block->barrier = (Barrier){0};
  block->mbarrier_count = 0;
  block->grid_rounds = 0;
  for (uint32_t at = 0; at < block->warp_count; at++) {
    uint32_t lanes =
        UINT32_MAX >> (WARP_SIZE - smaller(WARP_SIZE, grid->thread_count - at * WARP_SIZE));
    block->warps[at] = (Warp){.live = lanes, .ready = lanes};
  }
  if (grid->checked) check_begin_block(block->checked, rank);
  fill_shared_memory(block);
  schedule_begin(block);
  if (grid->observed) NOTIFY(block_begins, block);
  if (cluster_size(&grid->launch) > 1) cluster_enter(block);
}

void block_end(Block *block) {
  Grid *grid = block->grid;
  if (grid->observed) NOTIFY(block_ends, block);
  if (grid->checked && !block->live) check_threads_returned(block->checked);
  if (grid->checked) check_end_block(block->checked);
  memset(block->named, 0, sizeof block->named);
  print_end_block(&block->printed, &grid->printed, block->rank);
  if (cluster_size(&grid->launch) > 1) cluster_leave(block);
}

void block_choose_paths(Block *block) {
  const Grid *grid = block->grid;
  bool every_iteration =
      watch_is_on() || emu_options.schedule == SCHEDULE_LOCKSTEP || grid->followed;
  block->slice.slow_path_only =
      every_iteration || block->random.steps_left || cluster_size(&grid->launch) > 1;
  block->slice.budget = every_iteration || block->step_log ? -1 : CUEMU_LOOP_BUDGET;
  cuemu_now.full_budget = block->slice.budget;
  cuemu_now.tells_outcomes = block->tells_outcomes;
  cuemu_now.step_log = block->slice.slow_path_only ? NULL : block->step_log;
  block->slice.is_weak = block->random.steps_left && grid->checked && !grid->fast;
  if (emu_options.schedule == SCHEDULE_RANDOM && !block->slice.is_weak) {
    weak_forget();
    block->paths.are_known = false;
  }
  if (grid->checked) check_resume(block->checked, block->slice.slow_path_only);
}

/* Whether each live thread is in exactly one state. No thread may be running. */
static bool has_sound_states(const Block *block) {
  uint32_t live = 0, at_barrier = 0;
  for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
    const uint32_t states[] = {
        warp->ready, warp->in_turn,      warp->gathering,  warp->resting,
        warp->held,  warp->in_operation, warp->at_barrier, warp->at_named_barrier};
    uint32_t seen = 0;
    for (size_t i = 0; i < COUNT_OF(states); i++) {
      if (seen & states[i]) return false;
      seen |= states[i];
    }
    if (seen != warp->live) return false;
    live += __builtin_popcount(warp->live);
    at_barrier += __builtin_popcount(warp->at_barrier);
  }
  return live == block->live && at_barrier == block->barrier.arrived;
}

static inline void make_current(Block *block, Thread *thread) {
  cuemu_now.thread = &thread->abi;
  cuemu_now.budget = warp_of(block, thread)->in_step ? -1 : block->slice.budget;
  check_switch_to(&thread->abi);
}

static void run_threads(void);

static void give_fiber(Block *block, Thread *thread, char *stack) {
  thread->abi.stack_limit = stack + block->stacks.headroom;
  thread->fiber = fiber_new(stack, block->stacks.stride, run_threads);
}

/* Returns the fiber to go on with: that of `next`, or the worker's if it is NULL. Each stack
 * belongs to one thread at a time, so they never run out. */
static inline Fiber resume(Block *block, Thread *next) {
  if (!next) return block->worker;
  Stacks *stacks = &block->stacks;
  INVARIANT(next->fiber || stacks->used < block->thread_count);
  if (!next->fiber) give_fiber(block, next, stacks->slab + stacks->used++ * stacks->stride);
  make_current(block, next);
  return next->fiber;
}

static inline Thread *next_thread(Block *block) {
  INVARIANT(has_sound_states(block));
  if (--block->slice.switches_left == 0) return NULL;
  Warp *warp = &block->warps[block->current_warp];
  if (!warp->ready || block->slice.slow_path_only) return schedule_next(block);
  Thread *next = &block->threads[block->current_warp * WARP_SIZE + __builtin_ctz(warp->ready)];
  warp->ready &= warp->ready - 1;
  return next;
}

static inline void go_on_with(Block *block, Thread *thread, Thread *next) {
  if (next == thread)
    make_current(block, thread);
  else
    fiber_switch(&thread->fiber, resume(block, next));
}

void thread_wait(Block *block, Thread *thread) {
  handoff_end(block);
  go_on_with(block, thread, next_thread(block));
}

void thread_wait_and_hand_off(Block *block, Thread *thread, HandoffKind kind) {
  handoff_end(block);
  Thread *next = next_thread(block);
  if (next && next->fiber) handoff_begin(block, thread, next, kind);
  go_on_with(block, thread, next);
}

/* Returns the thread to go on with. */
static Thread *retire(Block *block, Thread *thread) {
  Warp *warp = warp_of(block, thread);
  handoff_end(block);
  thread_reset(thread);
  warp->live &= ~lane_bit(thread);
  block->live--;
  block->slice.advanced = true;
  if (warp->in_operation) warp_after_exit(block, warp);
  if (block->barrier.arrived) barrier_after_exit(block);
  return block->live ? next_thread(block) : NULL;
}

static void run_threads(void) {
  Block *block = current_block;
  const CuemuKernel *kernel = block->grid->launch.kernel;
  CuemuEntry *entry = block->grid->checked ? kernel->checked : kernel->plain;
  for (const char *parameters = block->grid->parameters;;) {
    entry(parameters);
    Thread *ended = current_thread(), *next = retire(block, ended);
    if (next) handoff_begin(block, ended, next, HANDOFF_RETURN);
    if (next && !next->fiber) {
      thread_pass_stack(ended, next);
      make_current(block, next);
    } else {
      fiber_switch(&ended->fiber, resume(block, next));
    }
  }
}

void __cuemu_exit_thread(void) {
  Block *block = current_block;
  Thread *thread = current_thread();
  Fiber to = resume(block, retire(block, thread));
  thread->abi.locals = NULL;
  thread->abi.depth = 0;
  /* This overwrites only frames that will never be returned to. */
  give_fiber(block, thread, thread->abi.stack_limit - block->stacks.headroom);
  fiber_exit(to);
}

void grid_abandon(Block *block) {
  handoff_end(block);
  block->grid->abandoned = true;
  current_thread()->fiber = NULL;
  fiber_exit(block->worker);
}

bool block_run(Block *block) {
  Grid *grid = block->grid;
  if (grid->abandoned) return true;
  current_block = block;
  cuemu_now.shared = block->segment.fast.base;
  cuemu_now.dynamic_offset = grid->launch.kernel->dynamic_offset;
  cuemu_now.dynamic_size = grid->launch.dynamic_shared;
  cuemu_now.block_index = dim_unrank(grid->launch.grid_dim, block->rank);
  cuemu_now.block_dim = grid->launch.block_dim;
  cuemu_now.grid_dim = grid->launch.grid_dim;
  block->slice.spun = block->slice.advanced = block->slice.preempted = false;
  block->slice.switches_left = watch_is_on() ? 4 * MAX_THREADS : SWITCHES_PER_RUN;
  if (!grid->checked) cuemu_made_progress(); /* the watch cannot see its stores */
  block_choose_paths(block);
  Thread *first = schedule_next(block);
  if (first) fiber_switch(&block->worker, resume(block, first));
  INVARIANT(grid->abandoned || has_sound_states(block));
  check_suspend();
  cuemu_now.step_log = NULL;
  cuemu_now.tells_outcomes = false;
  current_block = NULL;
  cuemu_now.thread = NULL;
  return !block->live || grid->abandoned;
}

/* The life of a block and of its threads. */
#include "emu/execute/fibers/block.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/check/async_copy.h"
#include "emu/check/faults/repeats.h"
#include "emu/check/order/order.h"
#include "emu/check/races/shadow.h"
#include "emu/execute/fibers/cluster.h"
#include "emu/execute/fibers/deadlock.h"
#include "emu/execute/fibers/handoff.h"
#include "emu/execute/fibers/schedule.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/run.h"
#include "emu/memory/address_space.h"
#include <stdlib.h>
#include <string.h>

enum { SWITCHES_PER_RUN = 1 << 20 };

_Thread_local CuemuNow cuemu_now;
_Thread_local Block *current_block;

Block *block_new(void) {
  Block *block = address_space_reserve(sizeof *block, "a block's threads");
  segment_create(block);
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
  copies_free(block);
  segment_destroy(block);
  stacks_destroy(&block->stacks);
  free(block->open_chunks);
  os_unreserve(block, sizeof *block);
}

static uint64_t take_chunk(Block *block, uint32_t actor) {
  uint64_t tick =
      ticks_take_chunk(block->stock, block->grid->task.record.serial, actor, block->rank);
  if (block->open_count == block->open_capacity) {
    block->open_capacity = 2 * block->open_capacity + 16;
    block->open_chunks = emu_resize(block->open_chunks, block->open_capacity * sizeof(uint32_t));
  }
  block->open_chunks[block->open_count++] = tick / TICKS_PER_CHUNK;
  return tick;
}

uint64_t block_next_tick(Block *block) {
  if (++block->tick % TICKS_PER_CHUNK == 0) block->tick = take_chunk(block, block->actor);
  return block->tick;
}

static void begin_ticks(Block *block) {
  /* A stock that was filled for another grid may be older than this segment's last stamps. */
  if ((uint64_t)block->stock->next * TICKS_PER_CHUNK <= block->tick)
    *block->stock = (ChunkStock){0};
  block->open_count = 0;
  block->first_tick = take_chunk(block, NEW_ACTOR);
  block->actor = block->first_tick / TICKS_PER_CHUNK;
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

/* Idle fibers stand in the last launch's kernel, and hold its arguments. */
static void begin_launch(Block *block, const Grid *grid) {
  drop_fibers(block);
  block->launch = grid->number + 1;
  block->blocks_begun = 0;
  block->plan = NULL;
  block->recent_array = (Span){0};
  block->alone = false;
  block->thread_count = grid->thread_count;
  number_threads(block);
  for (Thread *thread = block->threads; thread < block->threads + block->thread_count; thread++) {
    thread_reset(thread);
    thread->abi.locals = NULL;
    thread->abi.depth = 0;
    thread->last_release = 0;
    thread->flag = NULL;
  }
  stacks_prepare(&block->stacks, grid);
}

void block_begin(Block *block, Grid *grid, uint64_t rank, ChunkStock *stock) {
  block->grid = grid;
  if (block->launch != grid->number + 1) begin_launch(block, grid);
  block->blocks_begun++;
  block->rank = rank;
  block->stock = stock;
  block->live = grid->thread_count;
  block->warp_count = round_up(grid->thread_count, WARP_SIZE) / WARP_SIZE;
  block->current_warp = 0;
  block->settled = true;
  block->barrier = (Barrier){0};
  for (uint32_t at = 0; at < block->warp_count; at++) {
    uint32_t lanes =
        UINT32_MAX >> (WARP_SIZE - smaller(WARP_SIZE, grid->thread_count - at * WARP_SIZE));
    block->warps[at] = (Warp){.live = lanes, .ready = lanes};
  }
  block->first_tick = block->tick;
  if (grid->checked) begin_ticks(block);
  segment_prepare(block);
  block->epoch = block->tick = block->first_tick + grid->checked;
  block->last_fence = 0;
  block->has_lane_syncs = false;
  block_renew_mark(block);
  views_begin_block(block);
  schedule_begin(block);
  if (grid->observed) NOTIFY(block_begins, block);
  if (cluster_size(&grid->launch) > 1) cluster_enter(block);
}

void block_end(Block *block) {
  if (block->grid->observed) NOTIFY(block_ends, block);
  copies_end(block);
  repeats_flush();
  for (uint32_t i = 0; block->grid->checked && i < block->open_count; i++)
    atomic_store_explicit(&cuemu_chunk_owners[block->open_chunks[i]].sealed, true,
                          memory_order_relaxed);
  for (int id = 0; id < NAMED_BARRIERS; id++)
    block->named[id] = (NamedBarrier){.known = block->named[id].known};
  if (block->uses_clocks) order_end_block(block);
  shadow_drop_lists(&block->segment);
  print_end_block(&block->printed, &block->grid->printed, block->rank);
  if (block->segment.kind == MEMORY_CLUSTER) cluster_leave(block);
}

static inline void set_stamp(const Block *block, const Thread *thread) {
  cuemu_now.stamp = block->careful ? UINT64_MAX : block_stamp(block, thread);
}

static void publish_mark(const Block *block) {
  cuemu_now.mark = IN_EACH_BYTE(block->careful ? UNUSED_MARK : block->mark);
  cuemu_now.given_mark = block->settled ? cuemu_now.mark : 0;
}

void block_renew_mark(Block *block) {
  if (++block->mark > LAST_MARK) {
    segment_clear_marks(block);
    block->mark = 1;
  }
  publish_mark(block);
}

void block_publish(Block *block) {
  bool every_iteration =
      watch_is_on() || emu_options.schedule == SCHEDULE_LOCKSTEP || block->grid->observed;
  block->careful =
      every_iteration || block->random.steps_left || block->segment.kind == MEMORY_CLUSTER;
  block->budget = every_iteration ? -1 : CUEMU_LOOP_BUDGET;
  Stamp open = block->careful ? 0 : UINT64_MAX;
  cuemu_now.block_start = tick_stamp(block->first_tick);
  cuemu_now.epoch_start = tick_stamp(block->epoch) & open;
  cuemu_now.ordered_span = (tick_stamp(block->epoch) - cuemu_now.block_start) & open;
  cuemu_now.launch_start = block->grid->task.start & open;
  publish_mark(block);
  views_publish(block);
  if (cuemu_now.thread) set_stamp(block, current_thread());
}

static inline void make_current(Block *block, Thread *thread) {
  cuemu_now.thread = &thread->abi;
  cuemu_now.budget = warp_of(block, thread)->in_step ? -1 : block->budget;
  set_stamp(block, thread);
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
  if (!next->fiber) give_fiber(block, next, stacks->slab + stacks->used++ * stacks->stride);
  make_current(block, next);
  return next->fiber;
}

static inline Thread *next_thread(Block *block) {
  if (--block->switches_left == 0) return NULL;
  Warp *warp = &block->warps[block->current_warp];
  if (!warp->ready || block->careful) return schedule_next(block);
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
  relay_end(block);
  go_on_with(block, thread, next_thread(block));
}

void thread_wait_and_relay(Block *block, Thread *thread, RelayKind kind) {
  relay_end(block);
  Thread *next = next_thread(block);
  if (next && next->fiber) relay_begin(block, thread, next, kind);
  go_on_with(block, thread, next);
}

/* Returns the thread to go on with. */
static Thread *retire(Block *block, Thread *thread) {
  Warp *warp = warp_of(block, thread);
  relay_end(block);
  thread_reset(thread);
  warp->live &= ~lane_bit(thread);
  block->live--;
  block->advanced = true;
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
    if (next) relay_begin(block, ended, next, RELAY_RETURN);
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
  relay_end(block);
  block->grid->abandoned = true;
  current_thread()->fiber = NULL;
  fiber_exit(block->worker);
}

bool block_run(Block *block) {
  Grid *grid = block->grid;
  if (grid->abandoned) return true;
  current_block = block;
  cuemu_now.task = grid->task.record.serial;
  cuemu_now.shared = block->segment.fast.base;
  cuemu_now.dynamic_offset = grid->launch.kernel->dynamic_offset;
  cuemu_now.dynamic_size = grid->launch.dynamic_shared;
  cuemu_now.block_index = dim_unrank(grid->launch.grid_dim, block->rank);
  cuemu_now.block_dim = grid->launch.block_dim;
  cuemu_now.grid_dim = grid->launch.grid_dim;
  block->spun = block->advanced = block->preempted = false;
  block->switches_left = watch_is_on() ? 4 * MAX_THREADS : SWITCHES_PER_RUN;
  if (!grid->checked) cuemu_made_progress(); /* for all that the watch can tell */
  block_publish(block);
  Thread *first = schedule_next(block);
  if (first) fiber_switch(&block->worker, resume(block, first));
  current_block = NULL;
  cuemu_now.thread = NULL;
  return !block->live || grid->abandoned;
}

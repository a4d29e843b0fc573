/* The life of a block and of its threads. */
#include "emu/block.h"
#include "emu/observer.h"
#include "emu/deadlock.h"
#include "emu/order.h"
#include "emu/os.h"
#include "emu/run.h"
#include "emu/schedule.h"
#include "emu/shadow.h"
#include "emu/util.h"
#include <stdlib.h>
#include <string.h>

enum { SWITCHES_PER_RUN = 1 << 20, LOOP_BUDGET = 1 << 20 };

_Thread_local CuemuNow cuemu_now;
_Thread_local Block *current_block;

Block *block_new(void) {
  Block *block = os_reserve(0, sizeof *block);
  if (!block) emu_fail("out of memory");
  segment_create(block);
  return block;
}

void block_free(Block *block) {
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

void block_begin(Block *block, Grid *grid, uint64_t rank, ChunkStock *stock) {
  block->grid = grid;
  block->rank = rank;
  block->stock = stock;
  block->live = block->thread_count = grid->thread_count;
  block->warp_count = round_up(grid->thread_count, WARP_SIZE) / WARP_SIZE;
  block->current_warp = 0;
  block->settled = true;
  block->barrier = (Barrier){0};
  for (uint32_t at = 0; at < block->warp_count; at++) {
    uint32_t lanes =
        UINT32_MAX >> (WARP_SIZE - smaller(WARP_SIZE, grid->thread_count - at * WARP_SIZE));
    block->warps[at] = (Warp){.live = lanes, .ready = lanes};
  }
  number_threads(block);
  block->first_tick = block->tick;
  if (grid->checked) begin_ticks(block);
  segment_prepare(block);
  block->epoch = block->tick = block->first_tick + grid->checked;
  block->last_fence = 0;
  stacks_prepare(&block->stacks, grid);
  schedule_begin(block);
  if (grid->observed) NOTIFY(block_begins, block);
}

void block_end(Block *block) {
  if (block->grid->observed) NOTIFY(block_ends, block);
  for (uint32_t rank = 0; block->live && rank < block->thread_count; rank++)
    block->threads[rank].fiber = NULL;
  for (uint32_t i = 0; block->grid->checked && i < block->open_count; i++)
    atomic_store_explicit(&chunk_owners[block->open_chunks[i]].sealed, true, memory_order_relaxed);
  for (int id = 0; id < NAMED_BARRIERS; id++)
    block->named[id].arrived = block->named[id].waiting_warps = 0;
  if (block->uses_clocks) order_end_block(block);
  shadow_drop_lists(&block->segment);
  print_end_block(&block->printed, &block->grid->printed, block->rank);
}

static inline void set_stamp(const Block *block, const Thread *thread) {
  cuemu_now.stamp = tick_stamp(block->tick) | (Stamp)thread->abi.rank << STAMP_THREAD_SHIFT;
  cuemu_now.own = block->careful ? UINT64_MAX : cuemu_now.stamp;
}

void block_publish(Block *block) {
  block->careful = schedule_wants_every_access() || watch_is_on() || block->grid->observed;
  bool every_iteration =
      watch_is_on() || emu_options.schedule == SCHEDULE_LOCKSTEP || block->grid->observed;
  block->budget = every_iteration ? 0 : LOOP_BUDGET;
  Stamp open = block->careful ? 0 : UINT64_MAX;
  cuemu_now.block_start = tick_stamp(block->first_tick);
  cuemu_now.epoch_start = tick_stamp(block->epoch) & open;
  cuemu_now.ordered_span = (tick_stamp(block->epoch) - cuemu_now.block_start) & open;
  cuemu_now.settled_span = block->settled ? tick_stamp(1) & open : 0;
  cuemu_now.launch_start = block->grid->task.start & open;
  if (cuemu_now.thread) set_stamp(block, current_thread());
}

static inline void make_current(Block *block, Thread *thread) {
  cuemu_now.thread = &thread->abi;
  cuemu_now.budget = warp_of(block, thread)->in_step ? 0 : block->budget;
  set_stamp(block, thread);
}

static inline void start_on(Block *block, Thread *thread, char *stack) {
  thread->stack = stack;
  thread->abi.stack_limit = stack + block->stacks.headroom;
  thread->abi.locals = NULL;
  thread->abi.depth = 0;
  thread->polls = thread->repeats = 0;
  thread->excused_site = thread->stray_count = thread->polled_site = 0;
  thread->last_release = 0;
}

static void run_threads(void);

static void give_stack(Block *block, Thread *thread) {
  Stacks *stacks = &block->stacks;
  start_on(block, thread,
           stacks->free_count ? stacks->free[--stacks->free_count]
                              : stacks->slab + stacks->used++ * stacks->stride);
  thread->fiber = fiber_new(thread->stack + stacks->stride, run_threads);
}

/* Returns the fiber to go on with: that of `next`, or the worker's if it is NULL. */
static inline Fiber resume(Block *block, Thread *next) {
  if (!next) return block->worker;
  if (!next->fiber) give_stack(block, next);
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

void thread_wait(Block *block, Thread *thread) {
  Thread *next = next_thread(block);
  if (next == thread)
    make_current(block, thread);
  else
    fiber_switch(&thread->fiber, resume(block, next));
}

static inline void retire(Block *block, Thread *thread) {
  Warp *warp = warp_of(block, thread);
  thread->fiber = NULL;
  warp->live &= ~lane_bit(thread);
  block->live--;
  block->advanced = true;
  if (warp->in_operation) warp_after_exit(block, warp);
  if (block->barrier.arrived) barrier_after_exit(block);
}

static _Noreturn void leave_stack(Block *block, char *stack, Thread *next) {
  Fiber unused, to = resume(block, next);
  block->stacks.free[block->stacks.free_count++] = stack;
  fiber_switch(&unused, to);
  abort();
}

static void run_threads(void) {
  Block *block = current_block;
  const CuemuKernel *kernel = block->grid->launch.kernel;
  CuemuEntry *entry = block->grid->checked ? kernel->checked : kernel->plain;
  const char *parameters = block->grid->parameters;
  for (Thread *thread = current_thread();;) {
    char *stack = thread->stack;
    entry(parameters);
    retire(block, thread);
    thread = block->live ? next_thread(block) : NULL;
    if (!thread || thread->fiber) leave_stack(block, stack, thread);
    start_on(block, thread, stack);
    make_current(block, thread);
  }
}

void __cuemu_exit_thread(void) {
  Block *block = current_block;
  Thread *thread = current_thread();
  retire(block, thread);
  leave_stack(block, thread->stack, block->live ? next_thread(block) : NULL);
}

void grid_abandon(Block *block) {
  block->grid->abandoned = true;
  leave_stack(block, current_thread()->stack, NULL);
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

#include "emu/check/order/block_order.h"
#include "base/invariant.h"
#include <string.h>

uint64_t order_take_chunk(BlockOrder *block, uint32_t actor) {
  uint64_t tick = ticks_take_chunk(&block->stock, block->task->record->serial, actor, block->rank);
  ARRAY_APPEND(&block->private_chunks, tick / TICKS_PER_CHUNK);
  return tick;
}

uint64_t order_next_tick(BlockOrder *block) {
  uint64_t next = block->tick + 1;
  if (next % TICKS_PER_CHUNK == 0) next = order_take_chunk(block, block->actor);
  INVARIANT(next > block->tick);
  return block->tick = next;
}

void order_begin_launch(BlockOrder *block, TaskOrder *task, uint32_t thread_count) {
  block->task = task;
  block->thread_count = thread_count;
  block->stock = (ChunkStock){0}; /* its ticks are older than this launch */
  for (ThreadOrder *thread = block->threads; thread < block->threads + thread_count; thread++) {
    thread->last_release = 0;
    thread->flag = NULL;
  }
}

bool order_begin_block(BlockOrder *block, uint64_t rank) {
  block->rank = rank;
  block->private_chunks.count = 0;
  block->first_tick = order_take_chunk(block, NEW_ACTOR);
  INVARIANT(tick_stamp(block->first_tick) >= block->task->start);
  bool has_started_over = block->first_tick < block->tick;
  /* Otherwise ticks only grow, and what earlier blocks left in these tables orders nothing. */
  if (has_started_over) {
    memset(block->warp_syncs, 0, sizeof block->warp_syncs);
    memset(block->warp_barriers, 0, sizeof block->warp_barriers);
    memset(block->lane_syncs, 0, sizeof block->lane_syncs);
  }
  block->actor = block->first_tick / TICKS_PER_CHUNK;
  block->epoch = block->tick = block->first_tick + 1;
  block->last_fence = block->barrier_site = 0;
  block->has_lane_syncs = false;
  return has_started_over;
}

void order_end_block(BlockOrder *block) {
  ARRAY_EACH(chunk, &block->private_chunks) {
    atomic_store_explicit(&cuemu_chunk_owners[*chunk].is_retired, true, memory_order_relaxed);
  }
  for (uint32_t rank = 0; block->uses_clocks && rank < block->thread_count; rank++) {
    ThreadOrder *thread = &block->threads[rank];
    history_clear(&thread->acquired);
    EACH_BIT(scope, block->used_scopes) {
      history_clear(&thread->released[scope]);
      history_clear(&thread->pending[scope]);
    }
  }
  for (uint32_t rank = 0; block->has_locked && rank < block->thread_count; rank++)
    block->threads[rank].lock.address = NULL;
  if (block->before_fences) clock_clear(&block->before_fences);
  block->uses_clocks = block->has_locked = false;
  block->used_scopes = 0;
  block->cluster = NULL;
}

static History *history_at(ThreadOrder *thread, size_t offset) {
  return (History *)((char *)thread + offset);
}

/* Gives each of the threads the join of all their histories at `offset` in a ThreadOrder. */
static void share_one(ThreadOrder *threads, uint32_t count, uint32_t lanes, size_t offset) {
  History all = {0};
  for (uint32_t i = 0; i < count; i++)
    if (lanes >> i % WARP_SIZE & 1) history_join(&all, history_at(&threads[i], offset));
  for (uint32_t i = 0; !history_is_empty(&all) && i < count; i++) {
    if (!(lanes >> i % WARP_SIZE & 1)) continue;
    history_clear(history_at(&threads[i], offset));
    history_join(history_at(&threads[i], offset), &all);
  }
  history_clear(&all);
}

/* A barrier also lets one thread's fence serve another's atomic. Programs rely on that when all
 * threads write and fence, and after a barrier thread 0 sets a flag. */
static void share_among(BlockOrder *block, uint32_t first, uint32_t count, uint32_t lanes) {
  ThreadOrder *threads = block->threads + first;
  share_one(threads, count, lanes, offsetof(ThreadOrder, acquired));
  EACH_BIT(scope, block->used_scopes) {
    size_t at = scope * sizeof(History);
    share_one(threads, count, lanes, offsetof(ThreadOrder, released) + at);
    share_one(threads, count, lanes, offsetof(ThreadOrder, pending) + at);
  }
}

void order_block_barrier(BlockOrder *block) {
  if (block->uses_clocks) share_among(block, 0, block->thread_count, UINT32_MAX);
  block->epoch = order_next_tick(block);
}

static void sync_lanes(BlockOrder *block, uint32_t first, uint32_t lanes, uint64_t tick) {
  uint64_t joined[WARP_SIZE] = {0}, (*rows)[WARP_SIZE] = block->lane_syncs + first;
  EACH_BIT(lane, lanes) {
    joined[lane] = tick;
    EACH_BIT(other, ~lanes) joined[other] = larger(joined[other], rows[lane][other]);
  }
  EACH_BIT(lane, lanes) memcpy(rows[lane], joined, sizeof joined);
  block->has_lane_syncs = true;
}

void order_warp_barrier(BlockOrder *block, uint32_t warp, uint32_t lanes) {
  uint32_t first = warp * WARP_SIZE;
  uint64_t tick = order_next_tick(block);
  EACH_BIT(lane, lanes) block->threads[first + lane].last_release = tick;
  /* Lanes that have returned took no part, so only a whole warp can use the short form. */
  if ((uint64_t)__builtin_popcount(lanes) == smaller(WARP_SIZE, block->thread_count - first))
    block->warp_syncs[warp] = tick;
  else
    sync_lanes(block, first, lanes, tick);
  if (block->uses_clocks) share_among(block, first, WARP_SIZE, lanes);
}

void order_history_before(const BlockOrder *block, uint32_t rank, uint64_t tick, History *into) {
  uint64_t epoch = smaller(block->epoch, tick);
  uint64_t warp_sync = smaller(block->warp_syncs[rank / WARP_SIZE], tick);
  history_join(into, &block->threads[rank].acquired);
  clock_raise(&into->strong, thread_key(block->actor, rank), tick);
  if (warp_sync > epoch) clock_raise(&into->strong, warp_key(block->actor, rank), warp_sync);
  for (uint32_t lane = 0; block->has_lane_syncs && lane < WARP_SIZE; lane++) {
    uint64_t synced = smaller(block->lane_syncs[rank][lane], tick);
    if (synced > larger(epoch, warp_sync))
      clock_raise(&into->strong, thread_key(block->actor, rank - rank % WARP_SIZE + lane), synced);
  }
  if (epoch > block->first_tick + 1) clock_raise(&into->strong, block_key(block->actor), epoch);
}

uint64_t order_release_tick(BlockOrder *block, uint32_t rank) {
  block->uses_clocks = true;
  return block->last_fence = block->threads[rank].last_release = order_next_tick(block);
}

void order_release_into(BlockOrder *block, uint32_t rank, History *into) {
  order_history_before(block, rank, order_release_tick(block, rank), into);
}

void order_acquire(BlockOrder *block, uint32_t rank, const History *history) {
  history_join(&block->threads[rank].acquired, history);
  block->uses_clocks = true;
}

unsigned order_scope_between(const BlockOrder *block, uint32_t actor) {
  if (actor == block->actor) return CUEMU_SCOPE_BLOCK;
  for (uint32_t i = 0; block->cluster && i < block->cluster->count; i++)
    if (block->cluster->actors[i] == actor) return CUEMU_SCOPE_CLUSTER;
  const TaskRecord *other =
      tasks_use_other_devices() ? task_record(cuemu_chunk_owners[actor].task) : NULL;
  return other && other->device != block->task->record->device ? CUEMU_SCOPE_SYSTEM
                                                               : CUEMU_SCOPE_DEVICE;
}

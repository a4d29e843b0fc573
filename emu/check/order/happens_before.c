#include "emu/check/order/happens_before.h"
#include "emu/check/order/early_start.h"

static bool covers(const Clock *clock, uint32_t actor, Stamp stamp) {
  uint64_t tick = stamp_tick(stamp);
  uint32_t rank = stamp_thread(stamp);
  return clock && (tick < clock_get(clock, thread_key(actor, rank)) ||
                   tick < clock_get(clock, block_key(actor)) ||
                   tick < clock_get(clock, warp_key(actor, rank)));
}

Order order_in(const History *history, uint32_t actor, Stamp stamp) {
  if (covers(history->strong, actor, stamp)) return ORDERED;
  return covers(history->weak, actor, stamp) ? WEAKLY_ORDERED : UNORDERED;
}

static bool is_barrier_init(const Actor *actor, Stamp stamp) {
  const TaskRecord *launch = actor->task->record;
  return tick_owner(stamp_tick(stamp))->task == launch->serial &&
         launch->module->sites[stamp_site(stamp)].flags & SITE_INITS_BARRIER;
}

/* By what the thread has acquired. `owner` is the actor of the stamp. */
static Order order_by_clocks(const Actor *actor, uint32_t owner, Stamp stamp) {
  const History *acquired = &actor_thread(actor)->acquired;
  Order order = order_in(acquired, owner, stamp);
  if (order == ORDERED || history_is_empty(acquired) || !is_barrier_init(actor, stamp))
    return order;
  if (stamp_tick(stamp) < clock_get(acquired->strong, inits_key(owner))) return ORDERED;
  return stamp_tick(stamp) < clock_get(acquired->weak, inits_key(owner)) ? WEAKLY_ORDERED : order;
}

static Order stronger(Order a, Order b) { return a == UNORDERED || b == ORDERED ? b : a; }

/* For a stamp of another task, whose actor is `owner`. A release by a launch that came after that
 * task covers it whole. */
static Order order_across_tasks(const History *history, const TaskRecord *task, uint32_t owner,
                                Stamp stamp) {
  uint64_t key = queue_key(task->queue);
  if (clock_get(history->strong, key) >= task->position) return ORDERED;
  return stronger(order_in(history, owner, stamp),
                  clock_get(history->weak, key) >= task->position ? WEAKLY_ORDERED : UNORDERED);
}

static bool is_blocks_own(const BlockOrder *block, uint64_t tick) {
  return tick == block->tick ||
         (tick >= block->first_tick && tick_owner(tick)->actor == block->actor);
}

static Order order_within_block(const Actor *actor, Stamp earlier) {
  const BlockOrder *block = actor->block;
  uint64_t tick = stamp_tick(earlier);
  uint32_t rank = stamp_thread(earlier), own = actor->rank;
  if (tick < block->epoch || rank == own) return ORDERED;
  if (rank / WARP_SIZE == own / WARP_SIZE &&
      (tick < block->warp_syncs[own / WARP_SIZE] ||
       (block->has_lane_syncs && tick < block->lane_syncs[own][rank % WARP_SIZE])))
    return ORDERED;
  return order_by_clocks(actor, block->actor, earlier);
}

Order order_of(const Actor *actor, Stamp earlier) {
  uint64_t tick = stamp_tick(earlier);
  if (tick_stamp(tick) < actor->task->start) return ORDERED;
  if (actor->block && is_blocks_own(actor->block, tick)) return order_within_block(actor, earlier);
  const ChunkOwner *owner = tick_owner(tick);
  const TaskRecord *other = NULL;
  if (!actor->block || owner->task != actor->task->record->serial) {
    other = task_record(owner->task);
    if (!other || task_follows(actor->task, other)) return ORDERED;
    if (task_overlaps(actor->task, other) && early_start_has_waited(actor)) return ORDERED;
  }
  if (!other) return order_by_clocks(actor, owner->actor, earlier);
  Order order = order_across_tasks(&actor->task->handed_over, other, owner->actor, earlier);
  History history = actor->block ? actor_thread(actor)->acquired : order_host_history();
  order = stronger(order, order_across_tasks(&history, other, owner->actor, earlier));
  if (!actor->block) history_clear(&history);
  return order;
}

bool order_subsumes(const Actor *actor, Stamp earlier) {
  const BlockOrder *block = actor->block;
  if (!block) return false;
  uint64_t tick = stamp_tick(earlier);
  if (!is_blocks_own(block, tick)) {
    const ChunkOwner *owner = tick_owner(tick);
    return atomic_load_explicit(&owner->is_retired, memory_order_acquire) &&
           owner->task == actor->task->record->serial;
  }
  /* Suppose that the earlier thread has reached the barrier, or returned, without releasing its
   * access. Then only the next barrier can order that access, and it orders the new one as well. */
  if (tick < block->epoch) return false;
  uint32_t rank = stamp_thread(earlier);
  uint32_t unstopped = block->unstopped_threads(block->executor, rank / WARP_SIZE);
  if (unstopped >> rank % WARP_SIZE & 1) return false;
  return block->threads[rank].last_release <= tick || (!unstopped && block->last_fence <= tick);
}

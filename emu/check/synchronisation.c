/* Barriers, fences and signals. Each updates the order, and then what the fast paths know of it. */
#include "emu/check/order/early_start.h"
#include "emu/check/races/flags.h"
#include "emu/check/state.h"
#include "emu/check/visits.h"
#include <string.h>

/* It passes on only what each thread had released when it arrived. */
static void open_split_barrier(CheckedBlock *block) {
  BlockOrder *order = &block->order;
  History all = {0};
  for (uint32_t rank = 0; rank < order->thread_count; rank++) {
    history_join(&all, &order->threads[rank].released[CUEMU_SCOPE_BLOCK]);
    if (block->lone_arrivals[rank].tick > order->first_tick)
      order_history_before(order, rank, block->lone_arrivals[rank].tick, &all);
  }
  for (uint32_t rank = 0; rank < order->thread_count; rank++) order_acquire(order, rank, &all);
  history_clear(&all);
  block->barrier_is_split = false;
  check_note_pause();
}

void check_block_barrier(uint32_t site) {
  CheckedBlock *block = cuemu_now.checked;
  if (block->barrier_is_split) {
    open_split_barrier(block);
    return;
  }
  order_block_barrier(&block->order);
  block->order.barrier_site = site;
  block->is_sequential = true;
  block_change_tag(block);
  block_publish(block);
}

void check_warp_barrier(uint32_t warp, uint32_t lanes, uint32_t site) {
  CheckedBlock *block = cuemu_now.checked;
  block->order.warp_barriers[warp] = (WarpBarrier){site, block->order.tick};
  order_warp_barrier(&block->order, warp, lanes);
  block_publish(block);
}

/* A release advances the tick. It also empties the filter: another thread may now be ordered after
 * the read that set a tag, without being ordered after the reads that the tag would let through. */
static void follow_release(CheckedBlock *block, uint64_t tick_before) {
  if (block->order.tick != tick_before) check_note_pause();
}

void check_named_arrive(unsigned id) {
  CheckedBlock *block = cuemu_now.checked;
  uint64_t tick = block->order.tick;
  order_release_into(&block->order, cuemu_now.thread->rank, &block->named[id]);
  follow_release(block, tick);
}

void check_named_open(unsigned id, const uint32_t lanes[MAX_WARPS]) {
  CheckedBlock *block = cuemu_now.checked;
  for (uint32_t warp = 0; warp < MAX_WARPS; warp++) {
    EACH_BIT(lane, lanes[warp])
    order_acquire(&block->order, warp * WARP_SIZE + lane, &block->named[id]);
  }
  history_clear(&block->named[id]);
}

void check_fence(unsigned scope, unsigned order) {
  CheckedBlock *block = cuemu_now.checked;
  Actor actor = running_actor(block);
  uint64_t tick = block->order.tick;
  flag_note_fence(actor_thread(&actor));
  order_fence(&actor, scope, order);
  follow_release(block, tick);
}

void __cuemu_note_init_fence(void) {
  CheckedBlock *block = cuemu_now.checked;
  if (!block) return;
  Actor actor = running_actor(block);
  order_fence_inits(&actor);
  check_note_pause();
}

Actor check_running_actor(void) { return running_actor(cuemu_now.checked); }

bool check_needs_signal(uint32_t site, unsigned order) {
  const CheckedBlock *block = cuemu_now.checked;
  return order != CUEMU_RELAXED || site_in(block, site)->flags & SITE_MAY_LOCK ||
         !order_is_idle(&block->order);
}

void check_signal(const Signal *signal) {
  CheckedBlock *block = cuemu_now.checked;
  Actor actor = running_actor(block);
  uint64_t tick = block->order.tick;
  Signal narrowed = *signal;
  /* No other block can read this address, whatever scope the program has asked for. */
  if (!block->cluster && region_holds(block->launch.segment, signal->address, 1))
    narrowed.scope = CUEMU_SCOPE_BLOCK;
  order_signal(&actor, &narrowed);
  follow_release(block, tick);
}

void __cuemu_note_dependency_wait(void) {
  if (!cuemu_now.checked) return;
  Actor actor = running_actor(cuemu_now.checked);
  early_start_wait(&actor);
}

void __cuemu_note_dependency_trigger(void) {
  if (!cuemu_now.checked) return;
  Actor actor = running_actor(cuemu_now.checked);
  if (actor.task->overlap)
    task_note_trigger(actor.task,
                      early_start_has_waited(&actor) ? TRIGGER_AFTER_WAIT : TRIGGER_BEFORE_WAIT);
}

/* ---- Clusters ----
 *
 * One block's barrier no longer orders all accesses to its segment, so the segment is checked as
 * global memory is. */

/* As global memory, a segment has no first tick that would void the stamps of earlier blocks. */
static void set_segment_kind(CheckedBlock *block, MemoryKind kind) {
  Region *segment = block->launch.segment;
  size_t words = (launch_segment_size(block->launch.launch) + 3) / 4;
  segment->kind = kind;
  segment->freed = false;
  memset(segment->fast.writes, 0, words * sizeof(Stamp));
  memset(segment->fast.reads, 0, words * sizeof(Stamp));
}

CheckedCluster *check_cluster_new(void) { return emu_alloc(sizeof(CheckedCluster)); }

void check_cluster_free(CheckedCluster *cluster) {
  for (unsigned rank = 0; rank < MAX_CLUSTER_BLOCKS; rank++) {
    if (!cluster->blocks[rank]) continue;
    set_segment_kind(cluster->blocks[rank], MEMORY_SHARED);
    visits_free(cluster->blocks[rank]);
    cluster->blocks[rank]->cluster = NULL;
  }
  history_clear(&cluster->arriving);
  history_clear(&cluster->passed);
  free(cluster);
}

void check_cluster_join(CheckedCluster *cluster, CheckedBlock *block, uint32_t rank) {
  cluster->blocks[rank] = block;
  block->cluster = cluster;
  cluster->order.actors[cluster->order.count++] = block->order.actor;
  block->order.cluster = &cluster->order;
  visits_begin(block);
  set_segment_kind(block, MEMORY_CLUSTER);
}

/* A relaxed arrival passes on only what an earlier fence has released. */
void check_cluster_arrive(unsigned order) {
  CheckedBlock *block = cuemu_now.checked;
  if (order & CUEMU_RELEASE) check_fence(CUEMU_SCOPE_CLUSTER, CUEMU_RELEASE);
  visits_note_arrival(block);
  history_join(&block->cluster->arriving,
               &block->order.threads[cuemu_now.thread->rank].released[CUEMU_SCOPE_CLUSTER]);
}

void check_cluster_open(CheckedCluster *cluster) {
  history_join(&cluster->passed, &cluster->arriving);
  history_clear(&cluster->arriving);
}

void check_cluster_pass(void) {
  CheckedBlock *block = cuemu_now.checked;
  order_acquire(&block->order, cuemu_now.thread->rank, &block->cluster->passed);
  visits_note_pass(block);
}

void check_lone_arrival(unsigned order, uint32_t site) {
  CheckedBlock *block = cuemu_now.checked;
  bool releases = order & CUEMU_RELEASE;
  block->lone_arrivals[cuemu_now.thread->rank] =
      (LoneArrival){releases ? order_next_tick(&block->order) : 0, site};
  check_note_pause();
}

/* Sites are numbered in the order of the code, so no access lies between two that are adjacent. */
void check_lone_wait(uint32_t site) {
  CheckedBlock *block = cuemu_now.checked;
  const LoneArrival *arrival = &block->lone_arrivals[cuemu_now.thread->rank];
  block->barrier_is_split |= !arrival->tick || arrival->site + 1 != site;
}

void check_threads_returned(CheckedBlock *block) {
  if (block->cluster) visits_check_exit(block);
}

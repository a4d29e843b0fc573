/* The beginning and the end of the checker's state of a block, and what compiled code sees of it.
 */
#include "base/invariant.h"
#include "base/os.h"
#include "emu/check/async_copy.h"
#include "emu/check/carved/carved.h"
#include "emu/check/async_reads.h"
#include "emu/check/causes/indices.h"
#include "emu/check/proxy_fence.h"
#include "emu/check/races/race_report.h"
#include "emu/check/races/overwrites.h"
#include "emu/check/races/shadow.h"
#include "emu/check/state.h"
#include "emu/check/taints.h"
#include "emu/memory/address_space.h"
#include "emu/memory/segment.h"
#include <string.h>

CheckedBlock *check_new(void) {
  CheckedBlock *block = address_space_reserve(sizeof(CheckedBlock), "the checks of a block");
  block->carving = carving_new();
  return block;
}

void check_free(CheckedBlock *block) {
  copies_free(block);
  carving_free(block->carving);
  async_reads_free(block);
  proxy_free(block);
  ARRAY_CLEAR(&block->order.private_chunks);
  os_unreserve(block, sizeof *block);
}

void check_begin_launch(CheckedBlock *block, const CheckedLaunch *launch) {
  block->launch = *launch;
  block->blocks_begun = 0;
  block->view_table = NULL;
  block->is_alone = false;
  memset(block->recent_arrays, 0, sizeof block->recent_arrays);
  block->repeats = (Repeats){0};
  block->tagged_bytes = larger(block->tagged_bytes, launch_segment_size(launch->launch));
  block->order.executor = launch->executor;
  block->order.unstopped_threads = launch->unstopped_threads;
  order_begin_launch(&block->order, launch->task, dim_volume(launch->launch->block_dim));
  shadow_join_words(launch->segment);
  taints_learn_padding(launch->launch->module);
}

void check_begin_block(CheckedBlock *block, uint64_t rank) {
  INVARIANT(!block->cluster && !block->copies_in_flight && !block->order.uses_clocks);
  block->blocks_begun++;
  block->barrier_is_split = false;
  block->last_proxy_fence = 0;
  if (order_begin_block(&block->order, rank)) segment_clear_shadow(block->launch.segment);
  block->is_sequential = true;
  block_change_tag(block);
  views_begin_block(block);
  carving_begin_block(block->carving,
                      (CarvingBlock){block->launch.launch, block->launch.task->record,
                                     block->launch.segment, rank, block->launch.is_observed});
}

void check_end_block(CheckedBlock *block) {
  copies_end(block);
  carving_end_block(block->carving);
  async_reads_end(block);
  proxy_end(block);
  repeats_flush(&block->repeats);
  if (block->dynamic_reach) dynamic_size_reaches(block->launch.task->record, block->dynamic_reach);
  block->dynamic_reach = 0;
  block->has_far_pointers = false;
  for (int id = 0; block->order.uses_clocks && id < NAMED_BARRIERS; id++)
    history_clear(&block->named[id]);
  order_forget_patterns(&block->order);
  order_end_block(&block->order);
  region_drop_lists(block->launch.segment);
  block->launch.segment->freed = block->cluster != NULL;
}

void check_end_launch(const TaskOrder *task) { races_decide(task); }

void block_change_tag(CheckedBlock *block) {
  block->has_used_tag = false;
  if (++block->tag <= LAST_FILTER_TAG) return;
  memset(block->launch.segment->fast.base + SHARED_FILTER_AT, 0, block->tagged_bytes);
  block->tag = 1;
}

void block_publish(const CheckedBlock *block) {
  const BlockOrder *order = &block->order;
  INVARIANT(order->first_tick < order->epoch && order->epoch <= order->tick);
  Stamp open = block->slow_path_only ? 0 : UINT64_MAX;
  cuemu_now.tick_stamp = tick_stamp(order->tick) | ~open;
  cuemu_now.block_start = tick_stamp(order->first_tick);
  cuemu_now.epoch_start = tick_stamp(order->epoch) & open;
  cuemu_now.ordered_span = (tick_stamp(order->epoch) - cuemu_now.block_start) & open;
  cuemu_now.launch_start = horizon_for_overwrites(block->launch.task) & open;
  cuemu_now.tag = IN_EACH_BYTE(block->slow_path_only ? UNUSED_FILTER_TAG : block->tag);
  cuemu_now.given_tag = block->is_sequential ? cuemu_now.tag : 0;
  if (cuemu_now.thread) check_switch_to(cuemu_now.thread);
}

void check_resume(CheckedBlock *block, bool slow_path_only) {
  /* The fast paths take shared memory to be the block's own, and know of no reads in flight. */
  block->slow_path_only =
      slow_path_only || block->cluster || block->reads_in_flight || block->has_far_pointers;
  if (!cuemu_now.keeper) cuemu_now.keeper = keeper_new();
  cuemu_now.checked = block;
  cuemu_now.carving = block->carving;
  cuemu_now.task = block->launch.task->record->serial;
  block_publish(block);
  views_publish(block);
}

void check_suspend(void) {
  if (cuemu_now.keeper) keeper_end_all(cuemu_now.keeper);
  cuemu_now.checked = NULL;
  cuemu_now.carving = NULL;
  cuemu_now.given_tag = 0;
}

void check_note_pause(void) {
  CheckedBlock *block = cuemu_now.checked;
  if (block->is_sequential || block->has_used_tag) block_change_tag(block);
  block->is_sequential = false;
  block_publish(block);
}

bool check_condense_history(void) {
  /* A later task may yet acquire what has been released, but the releases of many blocks take much
   * memory. */
  if (!order_has_grid_releases() || ticks_have_owners_to_forget()) order_forget_signals();
  return shadow_condense_history() || ticks_have_owners_to_forget() || ticks_running_low();
}

void check_forget_history(void) {
  bool restart = ticks_running_low();
  shadow_forget_history(restart);
  order_forget_signals();
  if (restart)
    ticks_restart();
  else
    ticks_forget_owners();
}

const struct CarvedArrays *check_carved_arrays(const CheckedBlock *block) {
  return carving_arrays(block->carving);
}

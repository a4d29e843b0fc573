/* The life of a speculative block, and its synchronisation. */
#include "base/os.h"
#include "emu/check/groups/state.h"
#include "emu/check/races/shadow.h"
#include "emu/check/taints.h"
#include "emu/check/views.h"
#include "emu/memory/address_space.h"
#include "emu/memory/atomic_op.h"

Speculation *speculation_new(void) {
  Speculation *speculation = address_space_reserve(sizeof *speculation, "the checks of a block");
  speculation->log.bytes = address_space_reserve(LOG_BYTES, "the checks of a block");
  return speculation;
}

void speculation_free(Speculation *speculation) {
  if (!speculation) return;
  shared_free(&speculation->shared);
  os_unreserve(speculation->log.bytes, LOG_BYTES);
  ARRAY_CLEAR(&speculation->deferred);
  ARRAY_CLEAR(&speculation->order.private_chunks);
  os_unreserve(speculation, sizeof *speculation);
}

const CuemuShortcuts *speculation_shortcuts(const Speculation *speculation) {
  return &speculation->shortcuts;
}

static void open_views(Speculation *speculation) {
  const SpeculativeLaunch *launch = &speculation->launch;
  ViewSource source = {launch->view_table, launch->launch->module, launch->parameters};
  for (uint32_t at = 0; source.table && at < source.table->count; at++) {
    Region *region = view_region(&source, at);
    bool is_never_written = region && view_is_only_read(&source, region);
    CuemuView view =
        region ? shadow_view(region, is_never_written && speculation->is_alone) : (CuemuView){0};
    speculation->views[at] = (GroupView){region, is_never_written};
    speculation->shortcuts.inputs[at].base = view.region.base;
    speculation->shortcuts.inputs[at].size = view.read_only_bytes;
  }
}

/* The threads of a group run in step, so none has ever stopped ahead of the others. */
static uint32_t all_threads(void *executor, uint32_t warp) {
  (void)executor, (void)warp;
  return UINT32_MAX;
}

void speculation_begin_launch(Speculation *speculation, const SpeculativeLaunch *launch) {
  speculation->launch = *launch;
  speculation->blocks_begun = 0;
  speculation->is_alone = false;
  speculation->horizon = launch->task->start;
  speculation->subsuming_chunk = UINT64_MAX;
  speculation->order.unstopped_threads = all_threads;
  order_begin_launch(&speculation->order, launch->task, dim_volume(launch->launch->block_dim));
  shared_begin_launch(&speculation->shared, launch);
  taints_learn_padding(launch->launch->module);
  open_views(speculation);
}

/* A launch is alone only once the host waits for it, so this asks again at growing intervals. */
static void ask_whether_alone(Speculation *speculation) {
  const SpeculativeLaunch *launch = &speculation->launch;
  uint64_t count = ++speculation->blocks_begun;
  if (speculation->is_alone || count & (count - 1) || !launch->view_table) return;
  speculation->is_alone = launch->is_alone(launch->executor);
  if (speculation->is_alone) open_views(speculation);
}

void speculation_begin_block(Speculation *speculation, uint64_t rank) {
  cuemu_now.speculation = speculation;
  ask_whether_alone(speculation);
  order_begin_block(&speculation->order, rank);
  shared_begin_block(&speculation->shared, &speculation->shortcuts);
  speculation->many_readers = tick_stamp(speculation->order.first_tick);
  speculation->past_start = speculation->now = tick_stamp(speculation->order.tick);
  speculation->past_span = speculation->log.used = speculation->deferred.count =
      speculation->carve_count = 0;
}

void speculation_pause(Speculation *speculation) { release_kept_lines(speculation); }

void cuemu_give_up(void) {
  const SpeculativeLaunch *launch = &cuemu_now.speculation->launch;
  hold_release(&cuemu_now.speculation->hold);
  release_kept_lines(cuemu_now.speculation);
  launch->give_up(launch->executor);
  __builtin_unreachable();
}

void speculation_commit(Speculation *speculation) {
  release_kept_lines(speculation);
  if (!carves_are_apart(speculation)) cuemu_give_up();
  ARRAY_EACH(atomic, &speculation->deferred) {
    atomic_apply(atomic->address, atomic->value, atomic->expected, atomic->how, false,
                 &(bool){false});
  }
  order_end_block(&speculation->order);
}

void speculation_roll_back(Speculation *speculation) {
  log_undo(speculation);
  order_end_block(&speculation->order);
}

/* ---- Synchronisation ---- */

static void follow_tick(Speculation *speculation) {
  Stamp now = tick_stamp(speculation->order.tick);
  if (now != speculation->now + tick_stamp(1)) speculation->past_start = now;
  speculation->now = now;
}

void cuemu_check_block_barrier(void) {
  Speculation *speculation = cuemu_now.speculation;
  speculation->shared.epoch_start = shared_advance(&speculation->shared);
  /* The ticks have to tell apart only what has left a stamp. */
  if (!speculation->log.used) return;
  release_kept_lines(speculation);
  order_block_barrier(&speculation->order);
  follow_tick(speculation);
  /* An atomic that is still to be carried out must not count as past. */
  speculation->past_span =
      speculation->deferred.count ? 0 : speculation->now - speculation->past_start;
}

/* Global memory does not learn of it, and so a warp that relies on it there is given up. */
void cuemu_check_warp_barrier(uint32_t rank) {
  SharedShadow *shadow = &cuemu_now.speculation->shared;
  shadow->warp_starts[rank / WARP_SIZE] = shared_advance(shadow);
}

void cuemu_check_warp(uint32_t active, const uint32_t *masks, const uint32_t *sources) {
  EACH_BIT(lane, active) {
    uint32_t mask = masks[lane];
    if (!(mask >> lane & 1) || mask & ~active || (sources && !(mask >> sources[lane] & 1)))
      cuemu_give_up();
    /* It is enough that each lane agrees with the first of its mask, and with the next. */
    uint32_t later = mask & ~1U << lane;
    if (masks[first_of(mask)] != mask || (later && masks[first_of(later)] != mask)) cuemu_give_up();
  }
}

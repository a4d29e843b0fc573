#include "emu/execute/fibers/handoff.h"
#include "base/util.h"

/* Such a warp has lanes that have to go on before the next warp does. */
static bool is_busy(const Warp *warp) {
  return warp->in_step || warp->in_turn | warp->gathering | warp->in_operation;
}

static uint32_t leading_run(uint64_t lanes) { return __builtin_ctzll(~lanes); }

static uint32_t last_of_run(const Block *block, const Warp *warp, uint32_t rank) {
  uint32_t lane = rank % WARP_SIZE;
  rank += leading_run((uint64_t)warp->ready >> lane >> 1);
  if (warp->ready & ((1U << lane) - 1)) return rank;
  while (rank % WARP_SIZE == WARP_SIZE - 1 && ++warp < block->warps + block->warp_count &&
         warp->ready & 1 && !is_busy(warp))
    rank += leading_run(warp->ready);
  return rank;
}

void handoff_begin(Block *block, const Thread *before, Thread *next, HandoffKind kind) {
  const Warp *warp = warp_of(block, next);
  uint32_t rank = next->abi.rank, last;
  if (block->slice.slow_path_only || !block->grid->checked || FIBERS_ARE_ANNOUNCED) return;
  if (kind == HANDOFF_WARP) {
    /* The lane that completes the operation has to tell the machine. */
    uint32_t mask = cuemu_now.handoff_mask = before->request.mask;
    if (warp->in_step || !(mask & lane_bit(next))) return;
    last = rank + leading_run((uint64_t)(warp->ready & mask) >> rank % WARP_SIZE >> 1);
  } else {
    if (is_busy(warp)) return;
    last = last_of_run(block, warp, rank);
  }
  block->handoff.kind = kind;
  block->handoff.first = rank;
  cuemu_now.handoff_last = &block->threads[last].abi;
  cuemu_now.handoff_site = kind == HANDOFF_RETURN ? HANDOFF_RETURN_SITE : before->site;
}

void handoff_record(Block *block) {
  uint32_t first = block->handoff.first, running = cuemu_now.thread->rank, count = running - first;
  for (uint32_t at = first / WARP_SIZE; at <= running / WARP_SIZE; at++) {
    Warp *warp = &block->warps[at];
    uint32_t passed = at == first / WARP_SIZE ? UINT32_MAX << first % WARP_SIZE : UINT32_MAX;
    if (at == running / WARP_SIZE) passed &= (1U << running % WARP_SIZE) - 1;
    warp->ready &= ~passed;
    if (block->handoff.kind == HANDOFF_RETURN)
      warp->live &= ~passed;
    else
      *(block->handoff.kind == HANDOFF_BARRIER ? &warp->at_barrier : &warp->in_operation) |= passed;
  }
  block->current_warp = running / WARP_SIZE;
  block->warps[block->current_warp].ready &= ~(1U << running % WARP_SIZE);
  if (block->handoff.kind == HANDOFF_RETURN) block->live -= count;
  if (block->handoff.kind == HANDOFF_BARRIER) block->barrier.arrived += count;
  block->slice.switches_left -= smaller(count, block->slice.switches_left - 1);
  block->handoff.first = running;
}

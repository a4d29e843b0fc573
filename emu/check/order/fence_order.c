#include "emu/check/order/fence_order.h"

/* What came before the fences that reach beyond their block. A cluster's count as the device's. */
static Clock *before_wide_fences;

void fence_order_enter(const Actor *actor, unsigned scope) {
  Clock **fenced = &actor_thread(actor)->acquired.fenced;
  clock_join(fenced, actor->block->before_fences);
  if (scope != CUEMU_SCOPE_BLOCK) clock_join(fenced, before_wide_fences);
}

void fence_order_leave(const Actor *actor, unsigned scope) {
  BlockOrder *block = actor->block;
  History before = {0};
  order_history_before(block, actor->rank, block->tick, &before);
  clock_join(&before.fenced, before.strong);
  clock_join(&block->before_fences, before.fenced);
  if (scope != CUEMU_SCOPE_BLOCK) clock_join(&before_wide_fences, before.fenced);
  history_clear(&before);
}

bool fence_order_covers(const Actor *actor, Stamp earlier) {
  History fenced = {.strong = actor_thread(actor)->acquired.fenced};
  return order_in(&fenced, tick_owner(stamp_tick(earlier))->actor, earlier) == ORDERED;
}

void fence_order_forget(void) { clock_clear(&before_wide_fences); }

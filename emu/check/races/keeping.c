#include "emu/check/races/keeping.h"
#include "base/os.h"
#include "base/util.h"

/* The first is shared by the workers that get no number. */
static Keeper keepers[UINT8_MAX + 1];

Keeper *keeper_new(void) {
  static atomic_ullong last;
  uint64_t number = ++last;
  if (number >= COUNT_OF(keepers) || !os_can_fence_threads()) return keepers;
  keepers[number].number = number;
  return &keepers[number];
}

static void end_keeping(Keeper *keeper, CuemuLine *line) {
  if (keeper_enter(keeper, line)) __atomic_store_n(&line->keeper, 0, __ATOMIC_RELEASE);
  keeper_leave(keeper);
}

void keeper_begin(Keeper *keeper, CuemuLine *line) {
  if (!keeper->number || line->is_contended) return;
  CuemuLine **place = &keeper->lines[keeper->count % KEPT_LINES];
  if (keeper->count++ >= KEPT_LINES) end_keeping(keeper, *place);
  *place = line;
  __atomic_store_n(&line->keeper, keeper->number, __ATOMIC_RELAXED);
}

void keeper_end_all(Keeper *keeper) {
  if (!keeper->count) return;
  for (uint32_t at = 0; at < smaller(keeper->count, KEPT_LINES); at++)
    end_keeping(keeper, keeper->lines[at]);
  keeper->count = 0;
}

void line_reclaim(CuemuLine *line) {
  Keeper *keeper = &keepers[__atomic_load_n(&line->keeper, __ATOMIC_ACQUIRE)];
  __atomic_store_n(&line->keeper, 0, __ATOMIC_RELAXED);
  if (keeper == cuemu_now.keeper || !keeper->number) return;
  line->is_contended = true;
  os_fence_threads();
  while (__atomic_load_n(&keeper->inside, __ATOMIC_ACQUIRE) == line) sched_yield();
}

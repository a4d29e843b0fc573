/* The taints of local variables, which lie in a twin of the same size. */
#include "emu/inline/hooks.h"

static inline Taint bytes_of(uint64_t offset, uint32_t size) {
  return ((1U << size) - 1) << offset % 4;
}

/* The taint of `word` after `size` bytes at `to` get those at `from` in `source`. Neither part
 * crosses a word. */
HOOK Taint hook_move_part_taint(Taint word, uint64_t to, Taint source, uint64_t from,
                                uint32_t size) {
  Taint moved = (source & bytes_of(from, size)) >> from % 4 << to % 4;
  Taint others = word & TAINT_BYTES & ~bytes_of(to, size);
  if (moved) return (source & ~(Taint)TAINT_BYTES) | others | moved;
  return others ? word & ~bytes_of(to, size) : 0;
}

HOOK void hook_fill_taints(Taint *taints, uint64_t count, Taint taint) {
  for (uint64_t i = 0; i < count; i++) taints[i] = taint;
}

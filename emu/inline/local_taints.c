/* The taints of local variables, which lie in a twin of the same size. */
#include "emu/inline/hooks.h"

static inline Taint bytes_of(uint64_t offset, uint32_t size) {
  return ((1U << size) - 1) << offset % 4;
}

/* Of `size` bytes at `offset`, which lie within the word that has the taint `word`. */
HOOK Taint hook_part_taint(Taint word, uint64_t offset, uint32_t size) {
  return word & bytes_of(offset, size) ? word | TAINT_BYTES : 0;
}

HOOK Taint hook_with_part_taint(Taint word, Taint part, uint64_t offset, uint32_t size) {
  Taint bytes = bytes_of(offset, size), others = word & TAINT_BYTES & ~bytes;
  if (part) return (part & ~(Taint)TAINT_BYTES) | others | bytes;
  return others ? word & ~bytes : 0;
}

HOOK void hook_fill_taints(Taint *taints, uint64_t count, Taint taint) {
  for (uint64_t i = 0; i < count; i++) taints[i] = taint;
}

#include "emu/check/order/frontier.h"
#include "base/util.h"
#include <stdlib.h>

void frontier_raise(Frontier *frontier, uint32_t slot, uint64_t position) {
  if (position <= frontier_at(frontier, slot)) return;
  if (slot >= frontier->count) {
    frontier->positions = emu_resize(frontier->positions, (slot + 1) * sizeof(uint64_t));
    while (frontier->count <= slot) frontier->positions[frontier->count++] = 0;
  }
  frontier->positions[slot] = position;
}

void frontier_join(Frontier *frontier, const Frontier *other) {
  for (uint32_t slot = other->count; slot-- > 0;)
    frontier_raise(frontier, slot, other->positions[slot]);
}

bool frontier_covers(const Frontier *frontier, const Frontier *other) {
  for (uint32_t slot = other->count; slot-- > 0;)
    if (other->positions[slot] > frontier_at(frontier, slot)) return false;
  return true;
}

void frontier_clear(Frontier *frontier) {
  free(frontier->positions);
  *frontier = (Frontier){0};
}

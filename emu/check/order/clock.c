/* A clock is a Patricia tree: each branch splits its keys at the highest bit in which they differ.
 */
#include "emu/check/order/clock.h"
#include "base/util.h"
#include <stdlib.h>

struct Clock {
  atomic_uint references;
  uint64_t prefix; /* a leaf's key, or the bits that a branch's keys share */
  uint64_t bit;    /* 0 in a leaf */
  union {
    uint64_t tick;
    Clock *sides[2];
  };
};

Clock *clock_retain(Clock *clock) {
  if (clock) atomic_fetch_add_explicit(&clock->references, 1, memory_order_relaxed);
  return clock;
}

void clock_clear(Clock **clock) {
  Clock *node = *clock;
  *clock = NULL;
  if (!node || atomic_fetch_sub_explicit(&node->references, 1, memory_order_acq_rel) != 1) return;
  if (node->bit) {
    clock_clear(&node->sides[0]);
    clock_clear(&node->sides[1]);
  }
  free(node);
}

uint64_t clock_get(const Clock *clock, uint64_t key) {
  while (clock && clock->bit) clock = clock->sides[(key & clock->bit) != 0];
  return clock && clock->prefix == key ? clock->tick : 0;
}

/* Nothing holds it yet. */
static Clock *node_new(uint64_t prefix, uint64_t bit) {
  Clock *node = emu_resize(NULL, sizeof *node);
  atomic_init(&node->references, 0);
  node->prefix = prefix;
  node->bit = bit;
  return node;
}

static uint64_t bits_above(uint64_t key, uint64_t bit) { return key & ~(bit | (bit - 1)); }

static bool has_sides(const Clock *node, const Clock *low, const Clock *high) {
  return node->bit && node->sides[0] == low && node->sides[1] == high;
}

/* Returns `a` or `b` itself if it is that very branch, which keeps later joins short. */
static Clock *branch(Clock *a, Clock *b, uint64_t bit, Clock *low, Clock *high) {
  if (has_sides(a, low, high)) return a;
  if (has_sides(b, low, high)) return b;
  Clock *node = node_new(bits_above(low->prefix, bit), bit);
  node->sides[0] = clock_retain(low);
  node->sides[1] = clock_retain(high);
  return node;
}

/* The result is not retained, so the parts that are only compared cost no atomic operation. */
static Clock *joined(Clock *a, Clock *b) {
  if (a == b || !b) return a;
  if (!a) return b;
  if (a->bit < b->bit) return joined(b, a);
  if (a->bit == b->bit && a->prefix == b->prefix) {
    if (!a->bit) return a->tick > b->tick ? a : b;
    return branch(a, b, a->bit, joined(a->sides[0], b->sides[0]), joined(a->sides[1], b->sides[1]));
  }
  if (a->bit > b->bit && bits_above(b->prefix, a->bit) == a->prefix) {
    bool high = (b->prefix & a->bit) != 0;
    return branch(a, a, a->bit, joined(a->sides[0], high ? NULL : b),
                  joined(a->sides[1], high ? b : NULL));
  }
  uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(a->prefix ^ b->prefix));
  bool a_is_high = (a->prefix & bit) != 0;
  return branch(a, b, bit, a_is_high ? b : a, a_is_high ? a : b);
}

void clock_join(Clock **clock, Clock *other) {
  if (!other || other == *clock) return;
  Clock *result = clock_retain(joined(*clock, other));
  clock_clear(clock);
  *clock = result;
}

void clock_raise(Clock **clock, uint64_t key, uint64_t tick) {
  if (clock_get(*clock, key) >= tick) return;
  Clock *leaf = clock_retain(node_new(key, 0));
  leaf->tick = tick;
  clock_join(clock, leaf);
  clock_clear(&leaf);
}

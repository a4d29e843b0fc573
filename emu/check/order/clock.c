/* A clock is a Patricia tree: each branch splits its keys at the highest bit in which they differ.
 * A leaf has a run of neighbouring keys, since the threads of a block tend to synchronise together.
 * Only a node that nothing else can reach is ever changed. */
#include "emu/check/order/clock.h"
#include "base/util.h"
#include <stdlib.h>
#include <string.h>

enum { LEAF_KEYS = 16, MOST_SPARES = 64 };

struct Clock {
  atomic_uint references;
  uint64_t prefix; /* the bits that its keys share */
  uint64_t bit;    /* 0 in a leaf */
};

typedef struct {
  Clock node;
  uint64_t ticks[LEAF_KEYS];
} Leaf;

typedef struct {
  Clock node;
  Clock *sides[2];
  /* All threads of a block join the same old clock with a new one, so a branch remembers the last
   * one that it covered. A name is given when first needed, and lost when the branch changes. */
  atomic_ullong name, covered_name;
} Branch;

/* Each arrival at an mbarrier replaces a path of nodes, so a worker reuses those that it frees. */
struct ClockSpares {
  unsigned counts[2]; /* of leaves, and of branches */
  void *nodes[2][MOST_SPARES];
};

static _Thread_local struct ClockSpares *spares __attribute__((tls_model("initial-exec")));

void clock_reuse_nodes(void) { spares = emu_alloc(sizeof *spares); }

static void *node_new(bool is_branch) {
  if (spares && spares->counts[is_branch])
    return spares->nodes[is_branch][--spares->counts[is_branch]];
  return emu_resize(NULL, is_branch ? sizeof(Branch) : sizeof(Leaf));
}

static void node_free(Clock *node) {
  bool is_branch = node->bit;
  if (spares && spares->counts[is_branch] < MOST_SPARES)
    spares->nodes[is_branch][spares->counts[is_branch]++] = node;
  else
    free(node);
}

static uint64_t *ticks_of(const Clock *leaf) { return ((Leaf *)leaf)->ticks; }
static Clock **sides_of(const Clock *branch) { return ((Branch *)branch)->sides; }
static Clock **side_for(const Clock *branch, uint64_t key) {
  return &sides_of(branch)[(key & branch->bit) != 0];
}

static uint64_t prefix_of(uint64_t key, uint64_t bit) {
  return key & ~(bit ? bit | (bit - 1) : LEAF_KEYS - 1);
}
static bool spans(const Clock *node, uint64_t key) {
  return prefix_of(key, node->bit) == node->prefix;
}

static bool is_private(const Clock *node) {
  return atomic_load_explicit(&node->references, memory_order_acquire) == 1;
}

/* No other worker knows of a new node, so it needs no locked instruction. */
Clock *clock_retain(Clock *clock) {
  if (!clock) return NULL;
  if (atomic_load_explicit(&clock->references, memory_order_relaxed))
    atomic_fetch_add_explicit(&clock->references, 1, memory_order_relaxed);
  else
    atomic_store_explicit(&clock->references, 1, memory_order_relaxed);
  return clock;
}

void clock_clear(Clock **clock) {
  Clock *node = *clock;
  *clock = NULL;
  if (!node || (!is_private(node) &&
                atomic_fetch_sub_explicit(&node->references, 1, memory_order_acq_rel) != 1))
    return;
  if (node->bit) {
    clock_clear(&sides_of(node)[0]);
    clock_clear(&sides_of(node)[1]);
  }
  node_free(node);
}

uint64_t clock_get(const Clock *clock, uint64_t key) {
  while (clock && clock->bit) clock = *side_for(clock, key);
  return clock && spans(clock, key) ? ticks_of(clock)[key % LEAF_KEYS] : 0;
}

static bool covers_leaf(const Clock *clock, const Clock *leaf, uint64_t floor) {
  bool has_keys = clock && clock->prefix == leaf->prefix;
  for (unsigned i = 0; i < LEAF_KEYS; i++)
    if (ticks_of(leaf)[i] > larger(floor, has_keys ? ticks_of(clock)[i] : 0)) return false;
  return true;
}

bool clock_covers(const Clock *clock, const Clock *other, uint64_t floor) {
  if (!other) return true;
  while (clock && clock->bit > other->bit) clock = *side_for(clock, other->prefix);
  if (clock == other) return true;
  if (!other->bit) return covers_leaf(clock, other, floor);
  return clock_covers(clock, sides_of(other)[0], floor) &&
         clock_covers(clock, sides_of(other)[1], floor);
}

bool clock_all(const Clock *clock, bool (*holds)(uint64_t key, uint64_t tick)) {
  if (!clock) return true;
  if (clock->bit)
    return clock_all(sides_of(clock)[0], holds) && clock_all(sides_of(clock)[1], holds);
  for (unsigned i = 0; i < LEAF_KEYS; i++)
    if (ticks_of(clock)[i] && !holds(clock->prefix + i, ticks_of(clock)[i])) return false;
  return true;
}

/* ---- Making nodes. Nothing holds a new one yet. ---- */

static Clock *leaf_new(uint64_t key, const uint64_t ticks[LEAF_KEYS]) {
  Leaf *leaf = node_new(false);
  leaf->node = (Clock){.prefix = prefix_of(key, 0)};
  memcpy(leaf->ticks, ticks, sizeof leaf->ticks);
  return &leaf->node;
}

static Clock *branch_new(uint64_t bit, Clock *low, Clock *high) {
  Branch *branch = node_new(true);
  *branch = (Branch){.node = {.prefix = prefix_of(low->prefix, bit), .bit = bit},
                     .sides = {clock_retain(low), clock_retain(high)}};
  return &branch->node;
}

static bool has_sides(const Clock *node, const Clock *low, const Clock *high) {
  return sides_of(node)[0] == low && sides_of(node)[1] == high;
}

/* These two return `a` or `b` itself if it is that very node, which keeps later joins short. */
static Clock *branch(Clock *a, Clock *b, Clock *low, Clock *high) {
  return has_sides(a, low, high) ? a : has_sides(b, low, high) ? b : branch_new(a->bit, low, high);
}

static Clock *joined_leaves(Clock *a, Clock *b) {
  /* Ticks are far below 2^63, so the sign of a difference tells which is later. */
  uint64_t a_lags = 0, b_lags = 0, ticks[LEAF_KEYS];
  for (unsigned i = 0; i < LEAF_KEYS; i++) {
    a_lags |= ticks_of(a)[i] - ticks_of(b)[i];
    b_lags |= ticks_of(b)[i] - ticks_of(a)[i];
  }
  if (!(b_lags >> 63)) return b;
  if (!(a_lags >> 63)) return a;
  for (unsigned i = 0; i < LEAF_KEYS; i++) ticks[i] = larger(ticks_of(a)[i], ticks_of(b)[i]);
  return leaf_new(a->prefix, ticks);
}

static bool is_known_to_cover(const Clock *a, const Clock *b) {
  uint64_t name = atomic_load_explicit(&((Branch *)b)->name, memory_order_relaxed);
  return name && name == atomic_load_explicit(&((Branch *)a)->covered_name, memory_order_relaxed);
}

/* Two workers may give a branch two names, and each is then still true of it alone. */
static void note_covers(Clock *a, Clock *b) {
  static atomic_ullong names;
  uint64_t name = atomic_load_explicit(&((Branch *)b)->name, memory_order_relaxed);
  if (!name) {
    name = 1 + atomic_fetch_add_explicit(&names, 1, memory_order_relaxed);
    atomic_store_explicit(&((Branch *)b)->name, name, memory_order_relaxed);
  }
  atomic_store_explicit(&((Branch *)a)->covered_name, name, memory_order_relaxed);
}

static Clock *joined_apart(Clock *a, Clock *b);

/* The result is not retained, so the parts that are only compared cost no atomic operation. */
static inline Clock *joined(Clock *a, Clock *b) { return a == b ? a : joined_apart(a, b); }

/* For two branches that split the same keys. */
static Clock *joined_branches(Clock *a, Clock *b) {
  if (is_known_to_cover(b, a)) return b;
  if (is_known_to_cover(a, b)) return a;
  Clock *result =
      branch(a, b, joined(sides_of(a)[0], sides_of(b)[0]), joined(sides_of(a)[1], sides_of(b)[1]));
  if (result == a || result == b) note_covers(result, result == a ? b : a);
  return result;
}

static Clock *joined_apart(Clock *a, Clock *b) {
  if (a->bit < b->bit) return joined_apart(b, a);
  if (!spans(a, b->prefix)) {
    uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(a->prefix ^ b->prefix));
    return a->prefix & bit ? branch_new(bit, b, a) : branch_new(bit, a, b);
  }
  if (!a->bit) return joined_leaves(a, b);
  if (a->bit == b->bit) return joined_branches(a, b);
  Clock *low = sides_of(a)[0], *high = sides_of(a)[1];
  return b->prefix & a->bit ? branch(a, a, low, joined(high, b))
                            : branch(a, a, joined(low, b), high);
}

static void replace(Clock **clock, Clock *other) {
  if (other == *clock) return;
  clock_retain(other);
  clock_clear(clock);
  *clock = other;
}

void clock_join(Clock **clock, Clock *other) {
  if (other) replace(clock, *clock ? joined(*clock, other) : other);
}

static void make_private(Clock **clock) {
  Clock *node = *clock;
  if (is_private(node)) return;
  replace(clock, node->bit ? branch_new(node->bit, sides_of(node)[0], sides_of(node)[1])
                           : leaf_new(node->prefix, ticks_of(node)));
}

void clock_raise(Clock **clock, uint64_t key, uint64_t tick) {
  if (clock_get(*clock, key) >= tick) return;
  for (; *clock && spans(*clock, key); clock = side_for(*clock, key)) {
    make_private(clock);
    if (!(*clock)->bit) {
      ticks_of(*clock)[key % LEAF_KEYS] = tick;
      return;
    }
    atomic_store_explicit(&((Branch *)*clock)->name, 0, memory_order_relaxed);
  }
  Clock *leaf = leaf_new(key, (uint64_t[LEAF_KEYS]){0});
  ticks_of(leaf)[key % LEAF_KEYS] = tick;
  clock_join(clock, leaf);
}

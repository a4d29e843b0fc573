#include "emu/observe/banks/combiner.h"
#include "base/util.h"
#include <stdlib.h>

enum { MOST_HELD = 128, WORD = 4, WIDEST = 16 };

typedef struct Held {
  CuemuCombining facts;
  uint32_t path, turn;
  uint32_t alignment;    /* the compiler knows the address modulo this */
  uint64_t address;      /* of the first lane */
  uint64_t forgotten_at; /* the jump after which its address has changed, or 0 */
  bool has_value;        /* what lies there is still known */
  bool is_needed;        /* a store that some load may have seen */
  bool is_gone;
  WarpAccess request;
} Held;

#define EACH_HELD(item, combiner)                                                                  \
  for (uint32_t item##_at = (combiner)->first; item##_at != (combiner)->end; item##_at++)          \
    for (Held *item = &(combiner)->held[item##_at % MOST_HELD]; item; item = NULL)

static bool is_related(const Held *a, const Held *b) {
  return a->facts.family && a->facts.family == b->facts.family && a->path == b->path &&
         a->forgotten_at == b->forgotten_at;
}

/* Whether each lane of `b` is this far from its address in `a`. */
static bool is_shifted(const Held *a, const Held *b, uint64_t distance) {
  if (b->request.lanes & ~a->request.lanes) return false;
  EACH_BIT(lane, b->request.lanes) {
    if (b->request.addresses[lane] - a->request.addresses[lane] != distance) return false;
  }
  return true;
}

/* From `earlier` to `later`, in the first lane of the latter. */
static int64_t distance(const Held *earlier, const Held *later) {
  return (int64_t)(later->address -
                   earlier->request.addresses[__builtin_ctz(later->request.lanes)]);
}

static bool may_overlap(const Held *earlier, const Held *later) {
  if (earlier->request.is_shared != later->request.is_shared) return false;
  if (is_related(earlier, later) && is_shifted(earlier, later, distance(earlier, later)))
    return distance(earlier, later) < earlier->request.width &&
           -distance(earlier, later) < later->request.width;
  return !earlier->facts.object || !later->facts.object ||
         earlier->facts.object == later->facts.object;
}

static bool supplies(const Held *earlier, const Held *load) {
  if (!earlier->has_value || !is_related(earlier, load)) return false;
  int64_t within = distance(earlier, load);
  return within >= 0 && within + load->request.width <= earlier->request.width &&
         load->facts.region >= earlier->facts.region &&
         load->facts.region <= earlier->facts.last_region && is_shifted(earlier, load, within);
}

static bool runs_together(const Held *a, const Held *b) {
  return is_related(a, b) && a->facts.region == b->facts.region &&
         a->request.lanes == b->request.lanes && a->request.is_store == b->request.is_store;
}

/* ---- Merging ---- */

/* A load may take a fourth word that it does not need. */
static bool is_worth_merging(const WarpAccess *request, uint32_t words, uint32_t width) {
  if (words == (1U << width / WORD) - 1) return true;
  return !request->is_store && __builtin_popcount(words) == 3 && (request->is_shared || words == 7);
}

static void try_merging(Combiner *combiner, Held *oldest, uint32_t width) {
  uint64_t start = oldest->address & -(uint64_t)width;
  Held *parts[WIDEST / WORD];
  uint32_t count = 0, words = 0, alignment = 0, narrowest = width;
  EACH_HELD(held, combiner) {
    if (held->address - start >= width || held->is_gone || held->turn != oldest->turn ||
        held->request.width < WORD || !runs_together(oldest, held) ||
        !is_shifted(oldest, held, held->address - oldest->address))
      continue;
    uint32_t own = ((1U << held->request.width / WORD) - 1) << (held->address - start) / WORD;
    if (own & words) continue;
    words |= own;
    parts[count++] = held;
    alignment = larger(alignment, held->alignment);
    narrowest = smaller(narrowest, held->request.width);
  }
  if (alignment < width || !is_worth_merging(&oldest->request, words, width)) return;
  for (uint32_t i = 0; i < count; i++) {
    WarpAccess merged = parts[i]->request;
    EACH_BIT(lane, merged.lanes) merged.addresses[lane] -= parts[i]->address - start;
    merged.width = width;
    merged.written_width = narrowest;
    merged.is_repeat = i > 0;
    parts[i]->is_gone = true;
    combiner->sink(combiner->context, &merged);
  }
}

static void release_oldest(Combiner *combiner) {
  Held *oldest = &combiner->held[combiner->first % MOST_HELD];
  bool may_merge = oldest->facts.family && oldest->request.width >= WORD;
  for (uint32_t width = WIDEST; may_merge && !oldest->is_gone && width > oldest->request.width;
       width /= 2)
    try_merging(combiner, oldest, width);
  if (!oldest->is_gone) combiner->sink(combiner->context, &oldest->request);
  combiner->first++;
}

/* ---- Arriving ---- */

static void note_store(Combiner *combiner, const Held *store) {
  EACH_HELD(held, combiner) {
    if (!may_overlap(held, store)) continue;
    held->has_value = false;
    held->is_gone |= !held->is_needed && runs_together(held, store) &&
                     held->request.width == store->request.width && is_shifted(held, store, 0);
  }
}

/* Returns whether the load has to be made. */
static bool note_load(Combiner *combiner, const Held *load) {
  EACH_HELD(held, combiner) {
    if (supplies(held, load)) return false;
  }
  EACH_HELD(held, combiner) held->is_needed |= held->request.is_store && may_overlap(held, load);
  return true;
}

void combiner_add(Combiner *combiner, const WarpAccess *request, const CuemuSite *site,
                  uint32_t path) {
  Held held = {site->combining,
               path,
               .alignment = larger(site->alignment, site->combining.alignment),
               .address = request->addresses[__builtin_ctz(request->lanes)],
               .has_value = true,
               .request = *request};
  if (request->is_store)
    note_store(combiner, &held);
  else if (!note_load(combiner, &held))
    return;
  /* Nothing is merged across an access in the other direction. */
  combiner->turns[request->is_shared] += combiner->stores[request->is_shared] != request->is_store;
  combiner->stores[request->is_shared] = request->is_store;
  held.turn = combiner->turns[request->is_shared];
  if (combiner->end - combiner->first == MOST_HELD) release_oldest(combiner);
  if (combiner->capacity < MOST_HELD && combiner->end == combiner->capacity) {
    combiner->capacity = larger(4, 2 * combiner->capacity);
    combiner->held = emu_resize(combiner->held, combiner->capacity * sizeof held);
  }
  combiner->held[combiner->end++ % MOST_HELD] = held;
}

void combiner_jump(Combiner *combiner, uint32_t site) {
  combiner->jumps++;
  EACH_HELD(held, combiner) {
    if (held->forgotten_at || site < held->facts.varies_in) continue;
    held->has_value = false;
    held->forgotten_at = combiner->jumps;
  }
}

void combiner_flush(Combiner *combiner) {
  while (combiner->first != combiner->end) release_oldest(combiner);
  free(combiner->held);
  *combiner = (Combiner){.sink = combiner->sink, .context = combiner->context};
}

#include "emu/observe/banks/combiner.h"
#include "base/util.h"
#include <stdlib.h>

enum { RING = MOST_HELD + 1, WORD = 4, WIDEST = 16 };

typedef struct Held {
  CuemuCombining facts;
  uint64_t number;
  uint32_t path, turn;
  uint32_t alignment;    /* the compiler knows the address modulo this */
  uint64_t address;      /* of the first lane */
  uint64_t forgotten_at; /* the jump after which its address has changed, or 0 */
  bool has_value;        /* what lies there is still known */
  bool is_gone;
  WarpAccess request;
} Held;

static Held *held_at(const Combiner *combiner, uint64_t number) {
  return &combiner->held[number % RING];
}

static HeldSet only(uint64_t number) { return (HeldSet)1 << number % MOST_HELD; }

static HeldSet *neighbours_of(Combiner *combiner, const Held *held) {
  uint64_t place = held->address / WIDEST;
  return &combiner->by_address[(place ^ place / ADDRESS_BUCKETS) % ADDRESS_BUCKETS];
}

/* Turns a set so that its lowest bit stands for the oldest request. */
static HeldSet by_age(const Combiner *combiner, HeldSet set) {
  uint32_t turn = combiner->first % MOST_HELD;
  return turn ? set >> turn | set << (MOST_HELD - turn) : set;
}

static uint32_t lowest(HeldSet set) {
  return (uint64_t)set ? __builtin_ctzll((uint64_t)set) : 64 + __builtin_ctzll(set >> 64);
}

/* Oldest first. */
#define EACH_HELD(item, combiner, set)                                                             \
  for (HeldSet item##_rest = by_age(combiner, set); item##_rest; item##_rest &= item##_rest - 1)   \
    for (Held *item = held_at(combiner, (combiner)->first + lowest(item##_rest)); item; item = NULL)

static bool is_related(const Held *a, const Held *b) {
  return a->facts.family && a->facts.family == b->facts.family && a->path == b->path &&
         a->forgotten_at == b->forgotten_at;
}

static bool is_shifted(const Held *a, const Held *b, uint64_t distance) {
  return request_is_shifted(&a->request, &b->request, distance);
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
  EACH_HELD(held, combiner, *neighbours_of(combiner, oldest)) {
    if (held->address - start >= width || held->is_gone || held->turn != oldest->turn ||
        held->request.width < WORD || !runs_together(oldest, held) ||
        (held != oldest && !is_shifted(oldest, held, held->address - oldest->address)))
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
    parts[i]->is_gone = true;
    if (i && !combiner->tells_repeats) continue;
    WarpAccess merged = parts[i]->request;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
      merged.addresses[lane] -= parts[i]->address - start;
    merged.width = width;
    merged.written_width = narrowest;
    merged.is_repeat = i > 0;
    combiner->sink(combiner->context, &merged);
  }
}

static void release_oldest(Combiner *combiner) {
  Held *oldest = held_at(combiner, combiner->first);
  HeldSet itself = only(oldest->number), *neighbours = neighbours_of(combiner, oldest);
  bool may_merge = oldest->facts.family && oldest->request.width >= WORD && *neighbours != itself;
  for (uint32_t width = WIDEST; may_merge && !oldest->is_gone && width > oldest->request.width;
       width /= 2)
    try_merging(combiner, oldest, width);
  if (!oldest->is_gone) combiner->sink(combiner->context, &oldest->request);
  *neighbours &= ~itself;
  combiner->unforgotten &= ~itself;
  combiner->unneeded_stores &= ~itself;
  combiner->first++;
}

/* ---- Arriving ---- */

/* What has been forgotten has no value any more, and is related to nothing new. */
static void note_store(Combiner *combiner, const Held *store) {
  EACH_HELD(held, combiner, combiner->unforgotten) {
    if (!may_overlap(held, store)) continue;
    held->has_value = false;
    held->is_gone |= combiner->unneeded_stores & only(held->number) && runs_together(held, store) &&
                     held->request.width == store->request.width && is_shifted(held, store, 0);
  }
}

/* Returns whether the load has to be made. */
static bool note_load(Combiner *combiner, const Held *load) {
  EACH_HELD(held, combiner, load->facts.family ? combiner->unforgotten : 0) {
    if (supplies(held, load)) return false;
  }
  EACH_HELD(held, combiner, combiner->unneeded_stores & combiner->unforgotten) {
    if (may_overlap(held, load)) combiner->unneeded_stores &= ~only(held->number);
  }
  return true;
}

WarpAccess *combiner_room(Combiner *combiner) {
  if (combiner->capacity < RING && combiner->end == combiner->capacity) {
    combiner->capacity = smaller(RING, larger(4, 2 * (uint64_t)combiner->capacity));
    combiner->held = emu_resize(combiner->held, combiner->capacity * sizeof(Held));
  }
  return &held_at(combiner, combiner->end)->request;
}

void combiner_add(Combiner *combiner, const CuemuSite *site, uint32_t path) {
  Held *held = held_at(combiner, combiner->end);
  const WarpAccess *request = &held->request;
  held->facts = site->combining;
  held->number = combiner->end;
  held->path = path;
  held->alignment = larger(site->alignment, site->combining.alignment);
  held->address = request->addresses[__builtin_ctz(request->lanes)];
  held->forgotten_at = 0;
  held->has_value = true;
  held->is_gone = false;
  if (request->is_store)
    note_store(combiner, held);
  else if (!note_load(combiner, held))
    return;
  /* Nothing is merged across an access in the other direction. */
  combiner->turns[request->is_shared] += combiner->stores[request->is_shared] != request->is_store;
  combiner->stores[request->is_shared] = request->is_store;
  held->turn = combiner->turns[request->is_shared];
  if (combiner->end - combiner->first == MOST_HELD) release_oldest(combiner);
  combiner->end++;
  combiner->unforgotten |= only(held->number);
  *neighbours_of(combiner, held) |= only(held->number);
  if (request->is_store) combiner->unneeded_stores |= only(held->number);
}

void combiner_jump(Combiner *combiner, uint32_t site) {
  combiner->jumps++;
  EACH_HELD(held, combiner, combiner->unforgotten) {
    if (site < held->facts.varies_in) continue;
    held->has_value = false;
    held->forgotten_at = combiner->jumps;
    combiner->unforgotten &= ~only(held->number);
  }
}

void combiner_flush(Combiner *combiner) {
  while (combiner->first != combiner->end) release_oldest(combiner);
  combiner->first = combiner->end = 0;
}

void combiner_free(Combiner *combiner) { free(combiner->held); }

/* A consequence is still printed, as a note, and comes back as a finding of its own if it outlives
 * the repair of its cause. So a wrong link costs the user one more run, and hides nothing. */
#include "emu/report/consequences.h"
#include "emu/report/mistakes.h"
#include <stdlib.h>
#include <string.h>

static bool same_name(const char *a, const char *b) { return a && b && strcmp(a, b) == 0; }

static bool same_variable(const Finding *a, const Finding *b) {
  return same_name(a->variable, b->variable) || (!a->variable && !b->variable);
}

static bool share_a_line(const Finding *a, const Finding *b) {
  for (unsigned i = 0; i < a->key_places; i++)
    for (unsigned j = 0; j < b->key_places; j++)
      if (place_same_line(&a->places[i], &b->places[j])) return true;
  return false;
}

static bool is_race(const Finding *finding) {
  return finding->kind == KIND_SHARED_RACE || finding->kind == KIND_GLOBAL_RACE ||
         finding->kind == KIND_STREAM_RACE;
}

static bool is_uninitialised_read(const Finding *finding) {
  return finding->kind == KIND_SHARED_UNINIT || finding->kind == KIND_GLOBAL_UNINIT;
}

static bool is_out_of_bounds(const Finding *finding) {
  return finding->kind == KIND_SHARED_OOB || finding->kind == KIND_GLOBAL_OOB ||
         finding->kind == KIND_LOCAL_OOB;
}

/* These causes say how an index left its array, which a wrong size or another line may explain. */
static bool is_plain_overrun(const Finding *finding) {
  return is_out_of_bounds(finding) &&
         (!finding->cause || finding->cause == CAUSE_LOOP_OVERRUN ||
          finding->cause == CAUSE_BLOCK_TOO_LARGE || finding->cause == CAUSE_THREAD_INDEX);
}

/* ---- The rules. Each tells whether `later` comes from the same mistake as `first`. ---- */

/* The barrier that `first` is told to add also separates the two accesses of `later`. */
static bool one_barrier_orders_both(const Finding *first, const Finding *later) {
  const RaceSpan *own = &first->span, *other = &later->span;
  if (first->follows || !own->to || !other->to || own->barrier != other->barrier ||
      first->cause == CAUSE_SEVERAL_WRITERS || !same_kernel(first, later))
    return false;
  if (first->cause == CAUSE_WARP_SYNCHRONOUS && later->cause != CAUSE_WARP_SYNCHRONOUS)
    return false;
  /* Two writes with no read between them are a mistake of their own. */
  if (later->cause == CAUSE_SEVERAL_WRITERS && !same_variable(first, later)) return false;
  return other->from <= own->from && own->from < other->to;
}

/* As in a sort, whose comparison races with the swaps of other rounds. */
static bool is_in_same_bare_loop(const Finding *first, const Finding *later) {
  return first->span.is_between_rounds && first->span.bare_loop == later->span.bare_loop &&
         same_kernel(first, later) && same_variable(first, later);
}

static bool has_site(const Finding *finding, const CuemuSite *site) {
  return place_site(&finding->places[0]) == site || place_site(&finding->places[1]) == site;
}

/* A barrier before the read would not decide whose value it gets. */
static bool reads_contested_element(const Finding *first, const Finding *later) {
  return first->span.outlasts_barriers && later->kind == first->kind &&
         has_site(later, place_site(first->places));
}

/* All threads store one constant. The values differ only since the other race got in between. */
static bool repeats_starting_value(const Finding *first, const Finding *later) {
  const CuemuSite *store = place_site(later->places);
  return later->cause == CAUSE_SEVERAL_WRITERS && first->kind == later->kind &&
         store == place_site(&later->places[1]) && store->context.traits & STORE_OF_CONSTANT &&
         has_site(first, store);
}

static bool is_same_mistake_on_another_line(const Finding *first, const Finding *later) {
  if (first->cause != later->cause || !same_kernel(first, later)) return false;
  switch (first->cause) {
  case CAUSE_DYNAMIC_SIZE:
  case CAUSE_MISSING_GUARD:
  case CAUSE_SHORT_STRIDE:
  case CAUSE_REPEATED_INDEX:
  case CAUSE_GRID_INDEX: return true;
  case CAUSE_WARP_SYNCHRONOUS:
    return same_variable(first, later) || first->span.barrier == later->span.barrier;
  case CAUSE_BLOCK_TOO_LARGE:
  case CAUSE_THREAD_INDEX:
  case CAUSE_CARVED_OVERLAP:
  case CAUSE_SIZE_IN_ELEMENTS:
  case CAUSE_WRONG_SIZEOF:
  case CAUSE_UNCLEARED_ACCUMULATOR:
  case CAUSE_PARTLY_WRITTEN: return same_variable(first, later);
  case CAUSE_NEEDS_ATOMIC:
  case CAUSE_ACROSS_BLOCKS: return same_variable(first, later) && share_a_line(first, later);
  case CAUSE_LOOP_OVERRUN:
  case CAUSE_INDEX_OVERFLOW: return share_a_line(first, later);
  default: return false;
  }
}

/* A read that comes too early finds nothing written yet. */
static bool read_came_too_early(const Finding *first, const Finding *later) {
  bool lacks_order = first->cause == CAUSE_MISSING_BARRIER || first->cause == CAUSE_ACROSS_BLOCKS ||
                     first->cause == CAUSE_WARP_SYNCHRONOUS ||
                     (first->cause == CAUSE_MISSING_WAIT && may_be_same_memory(first, later)) ||
                     first->cause == CAUSE_MISSING_FENCE;
  return lacks_order && is_uninitialised_read(later) && same_variable(first, later) &&
         share_a_line(first, later);
}

static bool comes_from_wrong_size_or_index(const Finding *first, const Finding *later) {
  bool misplaces_values = first->cause == CAUSE_GRID_INDEX || first->cause == CAUSE_DYNAMIC_SIZE ||
                          first->cause == CAUSE_SIZE_IN_ELEMENTS ||
                          first->cause == CAUSE_INNER_BOUND || first->cause == CAUSE_CARVED_OVERLAP;
  if (!misplaces_values || !same_kernel(first, later) || !same_variable(first, later)) return false;
  if (is_race(later)) return share_a_line(first, later);
  if (is_out_of_bounds(later))
    return first->cause != CAUSE_CARVED_OVERLAP &&
           (is_plain_overrun(later) || later->cause == first->cause);
  return is_uninitialised_read(later) && later->cause != CAUSE_UNCLEARED_ACCUMULATOR;
}

/* A thread beyond the end of one row comes to the start of the next, which another thread has. */
static bool wraps_into_next_row(const Finding *first, const Finding *later) {
  return first->cause == CAUSE_MISSING_GUARD && later->kind == KIND_GLOBAL_RACE &&
         same_kernel(first, later) &&
         place_site(&later->places[0]) == place_site(&later->places[1]) &&
         share_a_line(first, later);
}

/* An array that is too small is overrun when it is filled, and again when it is read. */
static bool reads_what_did_not_fit(const Finding *first, const Finding *later) {
  return is_plain_overrun(first) && is_plain_overrun(later) && first->variable &&
         same_variable(first, later) && same_kernel(first, later) &&
         strcmp(first->places[0].access, "write") == 0 &&
         strcmp(later->places[0].access, "read") == 0;
}

/* As in `list[count++] = x`: threads that got the same count write the same element. */
static bool index_came_from_lost_update(const Finding *first, const Finding *later) {
  const Place *now = &later->places[0], *before = &later->places[1];
  return (first->cause == CAUSE_NEEDS_ATOMIC || first->cause == CAUSE_SLOT_READ_APART) &&
         is_race(later) && same_kernel(first, later) && later->cause != CAUSE_NEEDS_ATOMIC &&
         place_same_line(now, before) && strcmp(now->access, before->access) == 0 &&
         place_site(now)->context.inputs & INPUT_MEMORY;
}

/* Threads whose reads were out of bounds go on with the same poison, and store it to one place. */
static bool comes_from_poison(const Finding *first, const Finding *later) {
  return (first->cause == CAUSE_GRID_INDEX || first->cause == CAUSE_DYNAMIC_SIZE) &&
         is_race(later) && same_kernel(first, later) &&
         place_same_line(&later->places[0], &later->places[1]) &&
         place_site(later->places)->context.inputs & (INPUT_MEMORY | INPUT_UNKNOWN);
}

/* A handover that fails shows on its flag and on all the data. */
static bool is_same_handover(const Finding *first, const Finding *later) {
  return (first->cause == CAUSE_MISSING_FENCE || first->cause == CAUSE_NARROW_SCOPE) &&
         later->cause == CAUSE_MISSING_FENCE && same_kernel(first, later);
}

static bool (*const rules[])(const Finding *first, const Finding *later) = {
    one_barrier_orders_both,     is_same_handover,
    reads_what_did_not_fit,      is_same_mistake_on_another_line,
    read_came_too_early,         comes_from_wrong_size_or_index,
    index_came_from_lost_update, comes_from_poison,
    names_same_mistake,          one_wait_orders_both,
    wraps_into_next_row,         is_in_same_bare_loop,
    reads_contested_element,     repeats_starting_value,
    comes_from_host_mistake,     comes_after_divergence,
};

/* ---- Linking ---- */

typedef struct {
  Finding *finding;
  size_t position; /* in the report */
} Candidate;

/* A finding can follow only one that comes before it in this order. */
static unsigned precedence(const Finding *finding) {
  if (finding->kind == KIND_DEADLOCK) return UINT8_MAX;
  /* A copy that leaves its buffer has both sizes at hand. */
  if (is_out_of_bounds(finding) && !finding->kernel) return 0;
  if (finding->kind == KIND_API_ERROR) return 1;
  if (is_out_of_bounds(finding)) return is_plain_overrun(finding) ? 2 : 1;
  if (finding->cause == CAUSE_NARROW_SCOPE) return 2;
  if (finding->cause == CAUSE_NEEDS_ATOMIC || finding->cause == CAUSE_MISSING_FENCE) return 3;
  if (finding->span.outlasts_barriers || finding->cause == CAUSE_SLOT_READ_APART ||
      finding->cause == CAUSE_REPEATED_INDEX)
    return 3;
  if (finding->cause == CAUSE_WARP_SYNCHRONOUS) return 5;
  if (is_race(finding)) return finding->cause == CAUSE_SEVERAL_WRITERS ? 6 : 4;
  return is_uninitialised_read(finding) ? 7 : 0;
}

static int compare_candidates(const void *left, const void *right) {
  const Candidate *a = left, *b = right;
  int order = three_way(a->finding->severity, b->finding->severity);
  if (!order) order = three_way(precedence(a->finding), precedence(b->finding));
  if (!order)
    order = three_way(b->finding->span.is_between_rounds, a->finding->span.is_between_rounds);
  /* A barrier after the last of several writes covers the earlier ones too. */
  if (!order && a->finding->cause != CAUSE_WARP_SYNCHRONOUS)
    order = three_way(b->finding->span.from, a->finding->span.from);
  if (!order) order = three_way(b->finding->wait.from, a->finding->wait.from);
  if (!order) order = three_way(a->finding->wait.to, b->finding->wait.to);
  return order ? order : three_way(a->position, b->position);
}

static const Finding *find_cause(const Candidate *earlier, size_t count, const Finding *later) {
  for (size_t i = 0; i < count; i++) {
    const Finding *first = earlier[i].finding;
    for (size_t rule = 0; rule < COUNT_OF(rules); rule++)
      if (rules[rule](first, later)) return first->follows ? first->follows : first;
  }
  return NULL;
}

void link_consequences(Finding **findings, size_t count) {
  Candidate *order = emu_alloc(count * sizeof *order);
  for (size_t i = 0; i < count; i++) order[i] = (Candidate){findings[i], i};
  qsort(order, count, sizeof *order, compare_candidates);
  for (size_t i = 0; i < count; i++)
    order[i].finding->follows = find_cause(order, i, order[i].finding);
  free(order);
}

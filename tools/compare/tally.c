#include "tools/compare/tally.h"
#include <float.h>
#include <math.h>

typedef struct {
  bool rounds; /* one of its results differs within the tolerance */
  bool varies; /* one of its elements changed between trials */
} Store;

static void keep_worse(Difference *worst, const Difference *difference) {
  if (difference->distance.ulp > worst->distance.ulp) *worst = *difference;
}

/* Writers that are unknown, as with --fast, share the first entry. */
static Store *store_of(const Tally *tally, const Difference *difference) {
  uint64_t site = (difference->writer & ~WRITER_TAINTED) >> WRITER_SITE_SHIFT;
  if (site >= tally->stores->len) g_array_set_size(tally->stores, site + 1);
  return &g_array_index(tally->stores, Store, site);
}

static bool has_varied(const Tally *tally, const Difference *difference) {
  return tally->variation && varies_at_all(tally->variation, difference);
}

static bool survey_store(const Difference *difference, void *context) {
  Store *store = store_of(context, difference);
  store->rounds |= difference->how == ROUNDED;
  if (difference->how == UNEQUAL || difference->how == SMALL)
    store->varies |= has_varied(context, difference);
  return true;
}

/* Cancellation leaves a small result with the error of its large terms. Large neighbours alone are
 * no sign of that: the same store has to show rounding errors in its other results. */
static bool may_be_cancellation(const Tally *tally, const Difference *difference) {
  return difference->how == SMALL && !tally->has_other_input && store_of(tally, difference)->rounds;
}

/* The error bound of n additions is n * epsilon, and an average term is 1 / n of the sum. An error
 * that is within the bound, and above the square root of epsilon, is thus as large as a whole term.
 * A sum that is small beside its neighbours has cancelled, and its relative error says nothing. */
static bool may_hide_a_term(const Difference *difference) {
  double epsilon = difference->scalar.type->size == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
  return difference->how != SMALL && difference->distance.relative > sqrt(epsilon);
}

static bool is_explained(Tally *tally, const Difference *difference) {
  const Recording *ours = tally->sides->ours;
  if (is_other_outcome(tally->sides, tally->buffer, difference)) {
    tally->has_loose_sums |=
        is_sum(tally->sides, tally->buffer, difference) && may_hide_a_term(difference);
    return tally->has_other_outcomes = true;
  }
  if (tally->variation && !tally->has_other_input) {
    if (may_follow_clock(ours) && has_varied(tally, difference)) return tally->follows_clock = true;
    if (may_be_reordered(ours) && varies_with_order(tally->variation, difference))
      return tally->follows_order = true;
  }
  if (!may_be_cancellation(tally, difference)) return false;
  return tally->has_cancellation = true;
}

static void count_unequal(Tally *tally, const Difference *difference) {
  uint64_t element = difference->scalar.element;
  bool varied = has_varied(tally, difference);
  /* An element that no schedule changes is the surest one to show. */
  if (!tally->elements || (!varied && !tally->has_steady_element)) tally->first = *difference;
  tally->elements += !tally->elements || element != tally->last_element;
  tally->last_element = element;
  keep_worse(&tally->worst, difference);
  if (tally->bag) bag_add(tally->bag, difference);
  tally->has_varying_element |= varied;
  tally->has_steady_element |= !varied;
  tally->has_steady_store |= !store_of(tally, difference)->varies;
  tally->has_own_input |=
      !tally->reordered_inputs ||
      !g_hash_table_contains(tally->reordered_inputs, GSIZE_TO_POINTER(element));
}

static bool count_difference(const Difference *difference, void *context) {
  Tally *tally = context;
  tally->has_heap_pointers |= difference->how == HEAP_POINTER;
  tally->has_other_pointers |= difference->how == OTHER_POINTER;
  if (difference->how == ROUNDED) keep_worse(&tally->worst_rounded, difference);
  if (difference->how != UNEQUAL && difference->how != SMALL) return true;
  if (tally->bag) bag_add(tally->whole_bag, difference);
  if (!is_explained(tally, difference)) count_unequal(tally, difference);
  return true;
}

void tally_count(Tally *tally) {
  bool has_places = may_be_reordered(tally->sides->ours);
  tally->bag = has_places ? bag_new() : NULL;
  tally->whole_bag = has_places ? bag_new() : NULL;
  tally->stores = g_array_new(false, true, sizeof(Store));
  walk_differences(tally->sides, tally->buffer, WALK_CHANGES, survey_store, tally);
  walk_differences(tally->sides, tally->buffer, WALK_CHANGES, count_difference, tally);
}

void tally_clear(Tally *tally) {
  bag_free(tally->bag);
  bag_free(tally->whole_bag);
  g_array_unref(tally->stores);
}

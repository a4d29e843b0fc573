#include "tools/compare/tally.h"

/* The results of one store have rounding errors of similar size, but the largest may not have been
 * seen, hence this margin. */
enum { ROUNDING_FACTOR = 4 };
/* The worst-case error bound of a long sum is wide. Beyond this relative error, staying within it
 * is weak evidence that the sum is right. */
#define LOOSE_SUM 1e-3

static void keep_worse(Difference *worst, const Difference *difference) {
  if (difference->distance.ulp > worst->distance.ulp) *worst = *difference;
}

/* Writers that are unknown, as with --fast, share the first entry. */
static double *rounding_of_store(const Tally *tally, const Difference *difference) {
  uint64_t site = (difference->writer & ~WRITER_TAINTED) >> WRITER_SITE_SHIFT;
  if (site >= tally->rounding->len) g_array_set_size(tally->rounding, site + 1);
  return &g_array_index(tally->rounding, double, site);
}

static void count_rounded(Tally *tally, const Difference *difference) {
  double *largest = rounding_of_store(tally, difference);
  *largest = MAX(*largest, difference->distance.absolute);
  keep_worse(&tally->worst_rounded, difference);
}

/* Cancellation leaves a small result with the error of its large terms. Large neighbours alone are
 * no sign of that: the same store has to show errors of this size in its other results. */
static bool may_be_cancellation(Tally *tally, const Difference *difference) {
  tally->has_small_values = true;
  return difference->distance.absolute <= ROUNDING_FACTOR * *rounding_of_store(tally, difference);
}

static bool is_explained(Tally *tally, const Difference *difference) {
  const Recording *ours = tally->sides->ours;
  if (is_other_outcome(tally->sides, tally->buffer, difference)) {
    tally->has_loose_sums |= is_loose_sum(tally->sides, tally->buffer, difference, LOOSE_SUM);
    return tally->has_other_outcomes = true;
  }
  if (!tally->variation) return false;
  if (may_follow_clock(ours) && varies_at_all(tally->variation, difference))
    return tally->follows_clock = true;
  if (!may_be_reordered(ours) || !varies_with_order(tally->variation, difference)) return false;
  return tally->follows_order = true;
}

static void count_unequal(Tally *tally, const Difference *difference) {
  uint64_t element = difference->scalar.element;
  if (!tally->elements) tally->first = *difference;
  tally->elements += !tally->elements || element != tally->last_element;
  tally->last_element = element;
  keep_worse(&tally->worst, difference);
  if (tally->bag) bag_add(tally->bag, difference);
  tally->has_varying_element |= tally->variation && varies_at_all(tally->variation, difference);
  tally->has_own_input |=
      !tally->reordered_inputs ||
      !g_hash_table_contains(tally->reordered_inputs, GSIZE_TO_POINTER(element));
}

static bool count_difference(const Difference *difference, void *context) {
  Tally *tally = context;
  tally->has_heap_pointers |= difference->how == HEAP_POINTER;
  tally->has_other_pointers |= difference->how == OTHER_POINTER;
  if (difference->how == ROUNDED) count_rounded(tally, difference);
  if (difference->how == SMALL && may_be_cancellation(tally, difference))
    return tally->has_cancellation = true;
  if (difference->how != UNEQUAL && difference->how != SMALL) return true;
  if (tally->bag) bag_add(tally->whole_bag, difference);
  if (!is_explained(tally, difference)) count_unequal(tally, difference);
  return true;
}

void tally_recount(Tally *tally) {
  bag_free(tally->bag);
  bag_free(tally->whole_bag);
  bool has_places = may_be_reordered(tally->sides->ours);
  *tally = (Tally){.sides = tally->sides,
                   .buffer = tally->buffer,
                   .variation = tally->variation,
                   .reordered_inputs = tally->reordered_inputs,
                   .rounding = tally->rounding,
                   .bag = has_places ? bag_new() : NULL,
                   .whole_bag = has_places ? bag_new() : NULL};
  walk_differences(tally->sides, tally->buffer, WALK_CHANGES, count_difference, tally);
}

void tally_count(Tally *tally) {
  tally->rounding = g_array_new(false, true, sizeof(double));
  tally_recount(tally);
  /* The small values were judged before all the rounding was known. */
  if (tally->has_small_values && tally->elements) tally_recount(tally);
}

void tally_clear(Tally *tally) {
  bag_free(tally->bag);
  bag_free(tally->whole_bag);
  g_array_unref(tally->rounding);
}

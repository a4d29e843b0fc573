/* Judging what one launch changed, buffer by buffer. A difference is excused only by evidence on
 * that value. What may be right but cannot be shown to be is listed as not judged. */
#include "base/util.h"
#include "tools/compare/tally.h"
#include "tools/diff/parameters.h"
#include "tools/recording/fields.h"

#define RUN_IT "; 'cuemu compare --against' can judge it"

typedef struct {
  Comparison *comparison;
  bool needs_theirs; /* an excused difference would spread, unless we take their values */
  bool gathers_variation;
  /* Between two recordings, the indices at which order-dependent input differs; NULL if none does.
   */
  GHashTable *reordered_inputs;
} Judge;

static void keep_worst(Comparison *comparison, const Tally *tally) {
  const Difference *worst = &tally->worst_rounded;
  comparison->saw_rounding |= worst->distance.ulp || tally->has_other_outcomes;
  if (worst->distance.ulp <= number_field(comparison->worst, "ulp")) return;
  json_decref(comparison->worst);
  comparison->worst = describe_element(tally->sides, tally->buffer, worst);
  set_field(comparison->worst, "launch",
            json_integer((json_int_t)tally->sides->ours->launch_count - 1));
}

static bool parameters_differ(const Sides *sides) {
  json_auto_t *parameter =
      unequal_parameter(sides->ours->types, first_kernel(sides->ours), first_kernel(sides->theirs));
  return parameter != NULL;
}

static const char *name_in(const Tally *tally) {
  return buffer_name(tally->buffer, tally->first.scalar.offset);
}

static json_t *excuse_order(Judge *judge, const Tally *tally, const char *kind,
                            const char *reason) {
  Comparison *comparison = judge->comparison;
  judge->needs_theirs = true;
  if (!comparison->patches)
    comparison->saw_reordering = ((Buffer *)tally->buffer)->is_reordered = true;
  return add_excuse(comparison, kind, name_in(tally), reason);
}

static void leave_unjudged(Judge *judge, const Tally *tally, const char *reason) {
  set_field(excuse_order(judge, tally, ORDER_DEPENDENT, reason), "judged", json_false());
}

static void list_explained(Judge *judge, const Tally *tally) {
  Comparison *comparison = judge->comparison;
  const char *name = name_in(tally);
  if (tally->has_heap_pointers)
    add_excuse(comparison, NOT_COMPARABLE, name, "it holds pointers into the device heap");
  if (tally->has_other_pointers)
    add_excuse(comparison, NOT_COMPARABLE, name,
               "it holds handles, or pointers to something other than recorded memory");
  if (tally->has_cancellation)
    add_excuse(comparison, UNDECIDED, name,
               "some small values are beyond the tolerance; they are wrong, or they lost digits "
               "when larger terms cancelled; --atol=X says how much error to accept");
  if (tally->follows_clock)
    add_excuse(
        comparison, NOT_COMPARABLE, name,
        "the launch reads the clock, and these values vary between the emulator's own runs too");
  judge->needs_theirs |= tally->follows_clock || tally->has_cancellation;
}

/* Returns false if no order of atomics accounts for the unequal elements. */
static bool excuse_unequal(Judge *judge, const Tally *tally) {
  const Comparison *comparison = judge->comparison;
  bool cannot_run = !comparison->patches && !parameters_differ(tally->sides);
  if (cannot_run && !tally->has_own_input)
    excuse_order(
        judge, tally, UNDECIDED,
        "it differs at just the indices at which the launch's input is order-dependent" RUN_IT);
  else if (cannot_run && judge->reordered_inputs)
    excuse_order(judge, tally, UNDECIDED,
                 "it differs, and the launch's input is order-dependent" RUN_IT);
  else if (cannot_run && tally->bag && field_is(tally->sides->ours->launch, "order", "values"))
    excuse_order(judge, tally, UNDECIDED,
                 "it differs, and the launch computes with what atomics return" RUN_IT);
  else if (tally->variation && !tally->has_other_input &&
           comparison->trials->count == MOST_TRIALS && !tally->has_varying_element &&
           may_vary_elsewhere(tally->variation))
    excuse_order(judge, tally, UNDECIDED,
                 "it differs in elements that no schedule has changed, but each new schedule "
                 "changes others");
  else
    return false;
  return true;
}

static bool holds_same_values(const Tally *tally) {
  const Tolerance *tolerance = &tally->sides->tolerance;
  if (!tally->bag || (!tally->elements && !tally->follows_order)) return false;
  return bag_has_same_values(tally->whole_bag, tolerance) ||
         (!tally->follows_order && bag_has_same_values(tally->bag, tolerance));
}

/* The same values in other places are accepted only if each of those places also changed between
 * the emulator's own schedules. Returns false if they have to count as a difference. */
static bool excuse_places(Judge *judge, const Tally *tally) {
  const Comparison *comparison = judge->comparison;
  if (!tally->has_steady_element)
    excuse_order(judge, tally, ORDER_DEPENDENT,
                 "it holds the same values, in the places that atomics handed out");
  else if (!comparison->patches)
    excuse_order(
        judge, tally, UNDECIDED,
        "it holds the same values in other places, which atomics may have handed out" RUN_IT);
  else if (comparison->trials->count == MOST_TRIALS && !tally->has_steady_store)
    excuse_order(judge, tally, UNDECIDED,
                 "it holds the same values in other places, and some of those places held one "
                 "value under every schedule");
  else
    return false;
  return true;
}

/* Returns whether it reported a difference. */
static bool judge_values(Judge *judge, const Tally *tally) {
  bool is_permuted = holds_same_values(tally);
  if (is_permuted && excuse_places(judge, tally)) return false;
  if (is_permuted || (tally->elements && !excuse_unequal(judge, tally))) {
    report_elements(judge->comparison, tally);
    return true;
  }
  if (tally->follows_order)
    leave_unjudged(judge, tally,
                   "these values vary between the emulator's own schedules too, with "
                   "no race, so they were not judged");
  if (tally->has_loose_sums)
    excuse_order(judge, tally, UNDECIDED,
                 "another order of the same additions may round this far, but so may wrong terms; "
                 "--rtol=X says how much error to accept");
  else if (tally->has_other_outcomes)
    excuse_order(judge, tally, ORDER_DEPENDENT,
                 "it holds what another order of the same atomics can leave");
  return false;
}

static void judge_tally(Judge *judge, const Tally *tally) {
  Comparison *comparison = judge->comparison;
  const Buffer *buffer = tally->buffer;
  uint64_t common = smaller(buffer->size, buffer->partner->size);
  bool overhangs = is_changed_from(buffer, common) || is_changed_from(buffer->partner, common);
  list_explained(judge, tally);
  keep_worst(comparison, tally);
  if ((tally->elements || overhangs) && keeps_scratch(comparison->sides.ours))
    add_excuse(comparison, NOT_COMPARABLE, name_in(tally),
               "it may hold the library's partial results");
  else if (!judge_values(judge, tally) && overhangs)
    report_sizes(comparison, buffer);
}

static bool inputs_differ(const Sides *sides) {
  json_auto_t *input = find_unequal_input(sides);
  return input || parameters_differ(sides);
}

/* Looking for unequal input is slow, and matters only for differences that need an excuse. */
static bool needs_excuse(const Difference *difference, void *needs) {
  return !(*(bool *)needs = difference->how == UNEQUAL || difference->how == SMALL);
}

static void judge_changes(Judge *judge, const Buffer *buffer) {
  const Sides *sides = &judge->comparison->sides;
  const Trials *trials = judge->comparison->trials;
  bool differs = false;
  walk_differences(sides, buffer, WALK_CHANGES, needs_excuse, &differs);
  Tally tally = {.sides = sides,
                 .buffer = buffer,
                 .variation = trials ? trials_find(trials, sides, buffer) : NULL,
                 .reordered_inputs = judge->reordered_inputs,
                 .has_other_input = differs && inputs_differ(sides)};
  tally_count(&tally);
  judge_tally(judge, &tally);
  tally_clear(&tally);
}

static gboolean judge_buffer(void *id, void *item, void *context) {
  (void)id;
  Judge *judge = context;
  Comparison *comparison = judge->comparison;
  const Sides *sides = &comparison->sides;
  const Buffer *buffer = item;
  const char *name = buffer_name(buffer, 0);
  if (!buffer->partner && is_changed_from(buffer, 0))
    add_excuse(comparison, NOT_COMPARABLE, name,
               field_is(buffer->record, "kind", "variable")
                   ? "the other side has no such variable; on a GPU, a function's static ones "
                     "cannot be read"
                   : "the other side has no such buffer");
  if (!buffer->partner || (!buffer->touched->len && !buffer->partner->touched->len)) return false;
  if (comparison->ignored_buffers && g_regex_match(comparison->ignored_buffers, name, 0, NULL)) {
    add_excuse(comparison, NOT_COMPARABLE, name, "--ignore-buffers names it");
    judge->needs_theirs = true;
  } else if (judge->gathers_variation) {
    trials_add(comparison->trials, sides, buffer);
  } else {
    judge_changes(judge, buffer);
  }
  return false;
}

static bool add_reordered_input(const Difference *difference, void *context) {
  Judge *judge = context;
  if (difference->how != UNEQUAL && difference->how != SMALL) return true;
  if (!judge->reordered_inputs) judge->reordered_inputs = g_hash_table_new(NULL, NULL);
  g_hash_table_add(judge->reordered_inputs, GSIZE_TO_POINTER(difference->scalar.element));
  return true;
}

static gboolean find_reordered_inputs(void *id, void *item, void *context) {
  (void)id;
  const Sides *sides = &((Judge *)context)->comparison->sides;
  const Buffer *buffer = item;
  if (buffer->is_reordered && buffer->partner && buffer->viewed_in == sides->ours->launch_count)
    walk_differences(sides, buffer, WALK_INPUTS_AND_ZEROS, add_reordered_input, context);
  return false;
}

static gboolean note_their_own(void *id, void *item, void *comparison) {
  (void)id;
  const Buffer *buffer = item;
  if (!buffer->partner && is_changed_from(buffer, 0))
    add_excuse(comparison, NOT_COMPARABLE, text_field(buffer->record, "name"),
               "it changed a buffer that only the other side has");
  return false;
}

bool compare_memory(Comparison *comparison) {
  const Sides *sides = &comparison->sides;
  pair_buffers(sides);
  bool may_vary = may_be_reordered(sides->ours) || may_follow_clock(sides->ours);
  Judge judge = {.comparison = comparison, .gathers_variation = comparison->is_trial && may_vary};
  g_tree_foreach(sides->ours->buffers, find_reordered_inputs, &judge);
  g_tree_foreach(sides->ours->buffers, judge_buffer, &judge);
  g_tree_foreach(sides->theirs->buffers, note_their_own, comparison);
  if (judge.reordered_inputs) g_hash_table_unref(judge.reordered_inputs);
  return judge.needs_theirs;
}

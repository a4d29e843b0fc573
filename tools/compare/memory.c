/* Judging what one launch changed, buffer by buffer. */
#include "emu/report/report_format.h"
#include "emu/util.h"
#include "tools/compare/comparison.h"
#include "tools/compare/fields.h"
#include "tools/compare/parameters.h"
#include "tools/compare/reordering.h"
#include <math.h>

/* How much further than two schedules of the emulator a GPU's order may move a float. */
enum { SPREAD_FACTOR = 100 };

/* The differences of one buffer. */
typedef struct {
  const Sides *sides;
  const Buffer *buffer;
  uint64_t elements, last_element; /* that are unequal */
  Difference first, worst, worst_rounded;
  bool has_heap_pointers, has_other_pointers, has_other_outcomes;
  /* NULL unless atomics hand out places. The first lacks what is another outcome of an atomic. */
  Bag *bag, *whole_bag;
  json_t *members; /* of the element's struct that are unequal, as keys; NULL if none can vary */
} Tally;

typedef struct {
  Comparison *comparison;
  bool needs_theirs; /* an excused difference would spread, unless we take their values */
  bool reads_reordered;
  json_t *input;
} Judge;

static void keep_worse(Difference *worst, const Difference *difference) {
  if (difference->distance.ulp > worst->distance.ulp) *worst = *difference;
}

/* Its name without indices, such as "[].cells[].count". */
static void note_member(Tally *tally, const Difference *difference) {
  g_autoptr(GString) name = g_string_new("");
  scalar_in(tally->buffer, difference->scalar.offset, name);
  const char *at = name->str + strlen(buffer_name(tally->buffer, difference->scalar.offset));
  char *kept = name->str;
  for (bool in_index = false; *at; at++) {
    in_index &= *at != ']';
    if (!in_index) *kept++ = *at;
    in_index |= *at == '[';
  }
  *kept = '\0';
  json_object_set_new(tally->members, name->str, json_true());
}

static bool count_difference(const Difference *difference, void *context) {
  Tally *tally = context;
  tally->has_heap_pointers |= difference->how == HEAP_POINTER;
  tally->has_other_pointers |= difference->how == OTHER_POINTER;
  if (difference->how == ROUNDED) keep_worse(&tally->worst_rounded, difference);
  if (difference->how != UNEQUAL) return true;
  if (tally->bag) bag_add(tally->whole_bag, difference);
  if (is_other_outcome(tally->sides, tally->buffer, difference))
    return tally->has_other_outcomes = true;
  if (!tally->elements) tally->first = *difference;
  tally->elements += !tally->elements || difference->scalar.element != tally->last_element;
  tally->last_element = difference->scalar.element;
  keep_worse(&tally->worst, difference);
  if (tally->bag) bag_add(tally->bag, difference);
  if (tally->members) note_member(tally, difference);
  return true;
}

static json_t *owned_text(char *text) {
  json_t *json = json_text(text);
  g_free(text);
  return json;
}

/* An address means something only as a place in a buffer. */
static json_t *value_json(const Recording *recording, const Type *type, uint64_t bits) {
  const Buffer *target = type->kind == TYPE_POINTER ? buffer_at(recording, bits) : NULL;
  if (!target) return owned_text(format_value(type, bits));
  uint64_t offset = bits - target->address;
  const char *name =
      buffer_name(target->views || !target->partner ? target : target->partner, offset);
  return owned_text(g_strdup_printf("the address of byte %" G_GUINT64_FORMAT " of %s", offset,
                                    *name ? name : "an allocation"));
}

static json_t *describe(const Sides *sides, const Buffer *buffer, const Difference *difference) {
  const Scalar *scalar = &difference->scalar;
  GString *element = g_string_new("");
  scalar_in(buffer, scalar->offset, element);
  json_t *json = json_pack(
      "{so so sI sI so s[oo]}", "buffer", json_text(buffer_name(buffer, scalar->offset)), "element",
      owned_text(g_string_free(element, false)), "index", (json_int_t)scalar->element, "offset",
      (json_int_t)scalar->offset, "type", json_text(scalar->type->name), "values",
      value_json(sides->theirs, scalar->type, difference->theirs),
      value_json(sides->ours, scalar->type, difference->ours));
  const Distance *distance = &difference->distance;
  if (!distance->ulp || !isfinite(distance->absolute)) return json;
  set_field(json, "ulp", json_integer((json_int_t)smaller(distance->ulp, INT64_MAX)));
  set_field(json, "absolute", json_real(distance->absolute));
  set_field(json, "relative", json_real(distance->relative));
  return json;
}

static CuemuDim dim_field(const json_t *object, const char *key) {
  uint32_t extents[3];
  for (size_t i = 0; i < COUNT_OF(extents); i++)
    extents[i] =
        larger(1, (uint32_t)json_integer_value(json_array_get(json_object_get(object, key), i)));
  return (CuemuDim){extents[0], extents[1], extents[2]};
}

static json_t *dim_json(CuemuDim dim) {
  return json_pack("[III]", (json_int_t)dim.x, (json_int_t)dim.y, (json_int_t)dim.z);
}

static json_t *describe_writer(const Recording *recording, uint64_t writer) {
  const json_t *site = writer_site(recording, writer);
  if (!json_is_object(site)) return NULL;
  uint64_t thread = writer % ((uint64_t)1 << WRITER_SITE_SHIFT);
  CuemuDim block = dim_field(site, "block");
  uint64_t threads = larger(1, dim_volume(block));
  json_t *json = json_deep_copy(site);
  json_object_del(json, "grid");
  json_object_del(json, "float");
  set_field(json, "block", dim_json(dim_unrank(dim_field(site, "grid"), thread / threads)));
  set_field(json, "thread", dim_json(dim_unrank(block, thread % threads)));
  return json;
}

static bool keep_first_unequal(const Difference *difference, void *first) {
  if (difference->how == UNEQUAL) *(Difference *)first = *difference;
  return difference->how != UNEQUAL;
}

static gboolean find_unequal_input(void *id, void *item, void *context) {
  (void)id;
  Judge *judge = context;
  const Sides *sides = &judge->comparison->sides;
  const Buffer *buffer = item;
  Difference first = {0};
  if (buffer->partner && buffer->viewed_in == sides->ours->launch_count)
    walk_differences(sides, buffer, WALK_INPUTS, keep_first_unequal, &first);
  if (first.scalar.type) judge->input = describe(sides, buffer, &first);
  return judge->input != NULL;
}

static void report_elements(Judge *judge, const Tally *tally) {
  const Sides *sides = tally->sides;
  json_t *first = describe(sides, tally->buffer, &tally->first);
  const json_t *values = json_object_get(first, "values");
  json_t *difference = add_difference(
      judge->comparison, "memory",
      g_strdup_printf("%s is %s for %s and %s for %s", text_field(first, "element"),
                      json_string_value(json_array_get(values, 0)), judge->comparison->their_name,
                      json_string_value(json_array_get(values, 1)), judge->comparison->our_name));
  json_object_update(difference, first);
  json_decref(first);
  set_field(difference, "count", json_integer((json_int_t)tally->elements));
  set_field(difference, "buffer_bytes", json_integer((json_int_t)tally->buffer->size));
  set_field(difference, "allocated_at",
            json_incref(json_object_get(tally->buffer->record, "site")));
  set_field(difference, "uses_atomics", json_boolean(tally->bag));
  set_field(difference, "reads_clock", json_boolean(may_follow_clock(sides->ours)));
  if (tally->members) set_field(difference, "members", json_incref(tally->members));
  set_field(difference, "written", json_boolean(tally->first.we_changed_it));
  set_field(difference, "writer", describe_writer(sides->ours, tally->first.writer));
  if (tally->worst.scalar.type)
    set_field(difference, "worst", describe(sides, tally->buffer, &tally->worst));
  if (!judge->input) g_tree_foreach(sides->ours->buffers, find_unequal_input, judge);
  set_field(difference, "input", json_incref(judge->input));
  json_auto_t *parameter =
      unequal_parameter(sides->ours->types, first_kernel(sides->ours), first_kernel(sides->theirs));
  set_field(difference, "parameter", json_object_size(parameter) ? json_incref(parameter) : NULL);
}

static void report_sizes(Comparison *comparison, const Buffer *buffer) {
  json_t *difference = add_difference(
      comparison, "size",
      g_strdup_printf("'%s' has %" G_GUINT64_FORMAT " bytes for %s and %" G_GUINT64_FORMAT
                      " for %s, and the launch changed those that only one side has",
                      buffer_name(buffer, 0), buffer->partner->size, comparison->their_name,
                      buffer->size, comparison->our_name));
  uint64_t end = smaller(buffer->size, buffer->partner->size);
  set_field(difference, "index", json_integer((json_int_t)scalar_in(buffer, end, NULL).element));
  set_field(difference, "buffer", json_text(buffer_name(buffer, 0)));
  set_field(difference, "allocated_at", json_incref(json_object_get(buffer->record, "site")));
}

static void keep_worst(Comparison *comparison, const Tally *tally) {
  const Difference *worst = &tally->worst_rounded;
  comparison->saw_rounding |= worst->distance.ulp || tally->has_other_outcomes;
  if (worst->distance.ulp <= number_field(comparison->worst, "ulp")) return;
  json_decref(comparison->worst);
  comparison->worst = describe(tally->sides, tally->buffer, worst);
  set_field(comparison->worst, "launch",
            json_integer((json_int_t)tally->sides->ours->launch_count - 1));
}

/* A counter that varies does not excuse the sum beside it, so each member has to vary itself. */
static bool varies_between_runs(const Comparison *comparison, const Tally *tally,
                                bool by_any_amount) {
  size_t i;
  const json_t *known;
  json_auto_t *unexplained = json_copy(tally->members);
  double spread = 0;
  json_array_foreach(comparison->schedule_differences, i, known) {
    if (!field_is(known, "kernel", launch_name(tally->sides->ours)) ||
        !field_is(known, "buffer", buffer_name(tally->buffer, tally->first.scalar.offset)))
      continue;
    const char *member;
    const json_t *value;
    json_object_foreach(json_object_get(known, "members"), member, value)
        json_object_del(unexplained, member);
    spread =
        fmax(spread, json_real_value(json_object_get(json_object_get(known, "worst"), "absolute")));
  }
  return !json_object_size(unexplained) &&
         (by_any_amount || tally->worst.distance.absolute <= SPREAD_FACTOR * spread);
}

/* Why unequal values are no fault, or NULL. */
static const char *reordering_of(const Judge *judge, const Tally *tally) {
  if (judge->reads_reordered)
    return "the launch's input is order-dependent; 'cuemu compare --against' can judge it";
  if (!tally->bag) return NULL;
  if (bag_has_same_values(tally->bag, &tally->sides->tolerance) ||
      bag_has_same_values(tally->whole_bag, &tally->sides->tolerance))
    return "it holds the same values, in the places that atomics handed out";
  if (varies_between_runs(judge->comparison, tally, false))
    return "it differs between the emulator's own schedules too, with no race, so its values were "
           "not judged";
  if (!judge->comparison->patches && field_is(tally->sides->ours->launch, "order", "values"))
    return "the launch computes with what atomics return; 'cuemu compare --against' can judge it";
  return NULL;
}

static void judge_tally(Judge *judge, Buffer *buffer, const Tally *tally) {
  Comparison *comparison = judge->comparison;
  const char *name = buffer_name(buffer, tally->first.scalar.offset);
  uint64_t common = smaller(buffer->size, buffer->partner->size);
  bool overhangs = is_changed_from(buffer, common) || is_changed_from(buffer->partner, common);
  if ((tally->elements || overhangs) && keeps_scratch(comparison->sides.ours)) {
    add_excuse(comparison, NOT_COMPARABLE, name, "it holds the library's partial results");
    return;
  }
  if (tally->elements && !overhangs && may_follow_clock(comparison->sides.ours) &&
      varies_between_runs(comparison, tally, true)) {
    add_excuse(comparison, NOT_COMPARABLE, name,
               "the launch reads the clock, and this differs between the emulator's own runs too");
    judge->needs_theirs = true;
    return;
  }
  const char *reordering = tally->elements ? reordering_of(judge, tally) : NULL;
  if (!tally->elements && tally->has_other_outcomes)
    reordering = "it holds what another order of the same atomics can leave";
  if (reordering) {
    add_excuse(comparison, ORDER_DEPENDENT, name, reordering);
    judge->needs_theirs = true;
    buffer->is_reordered = !comparison->patches;
    comparison->saw_reordering |= buffer->is_reordered;
  } else if (tally->elements) {
    report_elements(judge, tally);
  }
  if (overhangs && (reordering || !tally->elements)) report_sizes(comparison, buffer);
}

static gboolean judge_buffer(void *id, void *item, void *context) {
  (void)id;
  Judge *judge = context;
  Comparison *comparison = judge->comparison;
  Buffer *buffer = item;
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
    return false;
  }
  Tally tally = {.sides = &comparison->sides, .buffer = buffer};
  if (may_be_reordered(tally.sides->ours)) {
    tally.bag = bag_new();
    tally.whole_bag = bag_new();
  }
  if (tally.bag || may_follow_clock(tally.sides->ours)) tally.members = json_object();
  walk_differences(tally.sides, buffer, WALK_CHANGES, count_difference, &tally);
  if (tally.has_heap_pointers)
    add_excuse(comparison, NOT_COMPARABLE, name, "it holds pointers into the device heap");
  if (tally.has_other_pointers)
    add_excuse(comparison, NOT_COMPARABLE, name,
               "it holds handles, or pointers to something other than recorded memory");
  keep_worst(comparison, &tally);
  judge_tally(judge, buffer, &tally);
  bag_free(tally.bag);
  bag_free(tally.whole_bag);
  json_decref(tally.members);
  return false;
}

static gboolean find_reordered_input(void *id, void *item, void *context) {
  (void)id;
  Judge *judge = context;
  const Buffer *buffer = item;
  return judge->reads_reordered = buffer->is_reordered &&
                                  buffer->viewed_in == judge->comparison->sides.ours->launch_count;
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
  Judge judge = {.comparison = comparison};
  pair_buffers(&comparison->sides);
  g_tree_foreach(comparison->sides.ours->buffers, find_reordered_input, &judge);
  g_tree_foreach(comparison->sides.ours->buffers, judge_buffer, &judge);
  g_tree_foreach(comparison->sides.theirs->buffers, note_their_own, comparison);
  json_decref(judge.input);
  return judge.needs_theirs;
}

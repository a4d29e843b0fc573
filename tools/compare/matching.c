/* Finding the other side's launch that matches our current one.
 *
 * It is nearly always the next. But host threads run in any order, and compilers evaluate a call's
 * arguments in different orders, so if the next launch does not match, the following ones are
 * searched. */
#include "tools/compare/comparison.h"
#include "tools/diff/parameters.h"
#include "tools/recording/fields.h"

/* Going back means reading the recording from its start, so there is a limit to that. */
enum { WINDOW = 256, MOST_REPLAYED_LAUNCHES = 1 << 18 };

typedef enum { NO_FIT, SAME_VALUES, SAME_KERNEL } Fit;

static json_t *summary_of(const Recording *recording) {
  g_autofree char *name = launch_bare_name(recording);
  return json_pack("{so sO?}", "name", json_string_nocheck(name), "kernel",
                   first_kernel(recording));
}

static Fit fit_of(const Recording *ours, const json_t *summary) {
  const json_t *here = first_kernel(ours), *there = json_object_get(summary, "kernel");
  g_autofree char *name = launch_bare_name(ours);
  if (!field_is(summary, "name", name)) return NO_FIT;
  if (flag_field(ours->launch, "graph")) return SAME_KERNEL;
  json_auto_t *unequal = unequal_parameter(ours->types, here, there);
  if (unequal) return NO_FIT;
  return field_is(here, "symbol", text_field(there, "symbol")) ? SAME_KERNEL : SAME_VALUES;
}

static json_t *summarise_all(const char *path) {
  json_t *summaries = json_array();
  Recording *recording = recording_open(path, false);
  while (recording_next(recording)) json_array_append_new(summaries, summary_of(recording));
  recording_free(recording);
  return summaries;
}

static void move_to(Comparison *comparison, uint64_t index) {
  Recording **theirs = &comparison->sides.theirs;
  if (index + ((*theirs)->launch != NULL) < (*theirs)->launch_count) {
    recording_free(*theirs);
    *theirs = recording_open(comparison->their_path, true);
    comparison->matching.replayed += index;
  }
  while ((*theirs)->launch_count <= index && recording_next(*theirs)) continue;
}

static bool is_open(const Matching *matching, uint64_t index) {
  return !json_is_null(json_array_get(matching->summaries, index));
}

static uint64_t best_fit(const Matching *matching, const Recording *ours) {
  uint64_t best = matching->first_open,
           end = smaller(best + WINDOW, json_array_size(matching->summaries));
  Fit highest = NO_FIT;
  for (uint64_t at = best; at < end && highest != SAME_KERNEL; at++) {
    Fit fit =
        is_open(matching, at) ? fit_of(ours, json_array_get(matching->summaries, at)) : NO_FIT;
    if (fit <= highest) continue;
    highest = fit;
    best = at;
  }
  return best;
}

static bool next_one_fits(Comparison *comparison) {
  move_to(comparison, comparison->matching.first_open);
  json_auto_t *summary = summary_of(comparison->sides.theirs);
  return fit_of(comparison->sides.ours, summary) == SAME_KERNEL;
}

void find_their_launch(Comparison *comparison) {
  Matching *matching = &comparison->matching;
  const Recording *ours = comparison->sides.ours;
  bool may_search =
      ours->launch && !is_library_launch(ours) && matching->replayed < MOST_REPLAYED_LAUNCHES;
  if (may_search && !matching->summaries && !next_one_fits(comparison))
    matching->summaries = summarise_all(comparison->their_path);
  uint64_t index = may_search ? best_fit(matching, ours) : matching->first_open;
  move_to(comparison, index);
  if (index != matching->first_open)
    add_excuse(comparison, TOLERATED, "",
               "the other side made it later; the order of host threads, and of a call's "
               "arguments, is free");
}

void close_their_launch(Comparison *comparison) {
  Matching *matching = &comparison->matching;
  uint64_t index = comparison->sides.theirs->launch_count - 1;
  json_array_set_new(matching->summaries, index, json_null());
  matching->first_open += index == matching->first_open;
  while (!is_open(matching, matching->first_open)) matching->first_open++;
}

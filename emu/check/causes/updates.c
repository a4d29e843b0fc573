/* Several threads read one cell and write it back, so that updates get lost. */
#include "emu/check/causes/race.h"

static const CuemuContext *update_of(const Story *story, const RaceSide *side) {
  uint32_t store = story_site(story, side)->context.store;
  return store ? context_at(story->module, store) : NULL;
}

static bool is_one_cell_for_all(const CuemuContext *update) {
  return !(update->inputs & (INPUT_THREAD | INPUT_UNKNOWN | INPUT_LOOP));
}

/* The plain update that an atomic would repair; else NULL. Sorts and scans also update cells, but
 * in an order that matters. */
static const CuemuContext *lost_update(const Story *story) {
  const CuemuContext *a = update_of(story, story->first), *b = update_of(story, story->second);
  if (b && is_one_cell_for_all(b) && story->is_in_one_function && is_one_statement(story)) return b;
  if (story->first->is_atomic || story->second->is_atomic) {
    const CuemuContext *plain = a ? a : b;
    return plain && plain->update != UPDATE_OTHER ? plain : NULL;
  }
  if (!a || !b || ((a->traits | b->traits) & UPDATE_FROM_NEIGHBOUR && !is_one_cell_for_all(a)))
    return NULL;
  return a == b || (a->update == b->update && a->update != UPDATE_OTHER) ? a : NULL;
}

static const char *const atomics[] = {
    [UPDATE_ADD] = "atomicAdd",
    [UPDATE_AND] = "atomicAnd",
    [UPDATE_OR] = "atomicOr",
    [UPDATE_XOR] = "atomicXor",
    [UPDATE_EXTREME] = "atomicMax or atomicMin (for a float, a loop around atomicCAS)",
    [UPDATE_OTHER] = "an atomic function, or a loop around atomicCAS"};

/* An atomic would count that value once for each thread, and no check would object. */
static bool repeats_blocks_work(const Story *story, const CuemuContext *update) {
  return update->traits & UPDATE_BY_UNIFORM && dim_volume(story->race->launch->block_dim) > 1 &&
         !divergent_construct(story->module, update->construct);
}

bool explain_lost_update(const Story *story) {
  const CuemuContext *update = lost_update(story);
  if (!update) return false;
  Finding *finding = story->finding;
  bool spans_blocks = race_reach(story->race) == REACH_GRID;
  Phrase line = story_line(story, update->store);
  if (repeats_blocks_work(story, update)) {
    finding_explain(finding, CAUSE_NEEDS_ATOMIC,
                    "every thread of a block adds the same value to %s at %s, all at once",
                    story->element, line.text);
    finding_advise(finding,
                   "if each block is meant to add it once, let only its first thread do that%s; "
                   "if every thread is meant to, use atomicAdd in all of them",
                   spans_blocks ? ", with atomicAdd" : "");
    return true;
  }
  Phrase (*who)(const Story *, const RaceSide *) = spans_blocks ? story_block : story_thread;
  Phrase ignored = story_ignored_index(story);
  finding_explain(
      finding, CAUSE_NEEDS_ATOMIC,
      "%s and %s both update %s%s; each reads it and then writes it back, so one update "
      "can overwrite the other",
      who(story, story->first).text, who(story, story->second).text, story->element, ignored.text);
  finding_advise(finding, "%smake the update at %s with %s",
                 *ignored.text ? "if each is meant to have its own element, correct the index; if "
                                 "they are meant to share it, "
                               : "",
                 line.text, atomics[update->update]);
  return true;
}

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

/* An atomic would end this race too, and leave each element processed several times. */
bool explain_short_stride(const Story *story) {
  const CuemuContext *a = &story_site(story, story->first)->context,
                     *b = &story_site(story, story->second)->context;
  bool is_one_access = a == b || (a->store && a->store == b->store);
  if (!is_one_access || !(a->inputs & INPUT_SHORT_STRIDE) ||
      race_reach(story->race) != REACH_GRID || a->inputs & (INPUT_MEMORY | INPUT_UNKNOWN) ||
      story_ignored_axes(story))
    return false;
  finding_explain(story->finding, CAUSE_SHORT_STRIDE,
                  "the index at %s starts as the thread's number in the whole grid, but its loop "
                  "steps by less than the grid has threads, so %s and %s both come to %s",
                  story_line(story, story->second->site).text,
                  story_block(story, story->first).text, story_block(story, story->second).text,
                  story->element);
  story->finding->help = "step by blockDim.x * gridDim.x, or the same along y or z; if each block "
                         "has a range of its own, end the loop where that range ends";
  return true;
}

/* A read of the counter that `update` adds to, whose value chooses where to store; else 0. */
static uint32_t find_slot_read(const Story *story, uint32_t update) {
  const CuemuModule *module = story->module;
  const CuemuSite *counter = &module->sites[update];
  for (uint32_t at = 1; counter->variable && at < module->site_count; at++) {
    const CuemuSite *site = &module->sites[at];
    if (site->context.traits & LOAD_OF_INDEX && !site->context.store &&
        site->variable == counter->variable && site->context.inputs == counter->context.inputs &&
        site->context.construct == counter->context.construct)
      return at;
  }
  return 0;
}

/* As in `list[*count] = x; (*count)++;`, where it is not enough to make the update atomic. */
bool explain_slot(const Story *story) {
  const RaceSide *writer = story->first->writes ? story->first : story->second;
  const CuemuSite *site = story_site(story, writer);
  bool counts = writer->is_atomic ? site->flags & SITE_RESULT_UNUSED
                                  : site->context.update == UPDATE_ADD &&
                                        !(site->context.traits & UPDATE_FROM_NEIGHBOUR);
  uint32_t read = counts ? find_slot_read(story, writer->site) : 0;
  const RaceSide *other = writer == story->first ? story->second : story->first;
  if (!read || (other->site != read && other->site != writer->site &&
                story_site(story, other)->context.store != writer->site))
    return false;
  Phrase read_at = story_line(story, read), update_at = story_line(story, writer->site);
  finding_explain(story->finding, writer->is_atomic ? CAUSE_SLOT_READ_APART : CAUSE_NEEDS_ATOMIC,
                  "%s is counted up at %s, and read as an index at %s; other threads can count in "
                  "between, so two can get the same index",
                  story->element, update_at.text, read_at.text);
  finding_advise(story->finding,
                 "count with atomicAdd, and take the index from the old value that it returns, in "
                 "place of the read at %s",
                 read_at.text);
  return true;
}

static bool depends_on_data(const CuemuModule *module, uint32_t construct) {
  for (; construct; construct = context_at(module, construct)->construct)
    if (context_at(module, construct)->inputs & (INPUT_MEMORY | INPUT_UNKNOWN)) return true;
  return false;
}

/* Two threads do the very same work, which an atomic would count twice. */
static bool explain_repeated_index(const Story *story, const CuemuContext *update) {
  if (!(update->traits & UPDATE_BY_INDEX) ||
      update_of(story, story->first) != update_of(story, story->second) ||
      (update->update != UPDATE_ADD && update->update != UPDATE_OTHER) ||
      (update->inputs & INPUT_THREAD && story_ignored_axes(story)) ||
      depends_on_data(story->module, update->construct))
    return false;
  Phrase (*who)(const Story *, const RaceSide *) =
      race_reach(story->race) == REACH_GRID ? story_block : story_thread;
  finding_explain(story->finding, CAUSE_REPEATED_INDEX,
                  "%s and %s come to the same index at %s, and make the same change to %s",
                  who(story, story->first).text, who(story, story->second).text,
                  story_line(story, update->store).text, story->element);
  story->finding->help =
      "give each element to one thread: start from an index such as blockIdx.x * blockDim.x "
      "+ threadIdx.x, and in a loop step by blockDim.x * gridDim.x; with an atomic, the change "
      "would still be made twice";
  return true;
}

/* No data chooses the element, so a slip in the index may be why two threads have the same. */
static bool has_computed_index(const CuemuContext *update) {
  return update->inputs & INPUT_THREAD && !(update->inputs & (INPUT_MEMORY | INPUT_UNKNOWN));
}

bool explain_lost_update(const Story *story) {
  const CuemuContext *update = lost_update(story);
  if (!update) return false;
  if (explain_repeated_index(story, update)) return true;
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
    finding->evidence = json_pack("{sI}", "threads_with_one_value",
                                  (json_int_t)dim_volume(story->race->launch->block_dim));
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
                 *ignored.text || has_computed_index(update)
                     ? "if each is meant to have its own element, correct the index; if "
                       "they are meant to share it, "
                     : "",
                 line.text, atomics[update->update]);
  return true;
}

/* The parts from which the explanation of a race is made. */
#include "emu/check/causes/race.h"

Phrase story_statement(const Story *story, uint32_t site) {
  return statement_phrase(&story->module->sites[in_users_code(story->module, site)],
                          place_site(story->finding->places));
}

Phrase story_line(const Story *story, uint32_t site) {
  return line_phrase(&story->module->sites[in_users_code(story->module, site)],
                     place_site(story->finding->places));
}

Phrase story_thread(const Story *story, const RaceSide *side) {
  return position_phrase("thread", story->race->launch->block_dim, side->thread);
}

Phrase story_block(const Story *story, const RaceSide *side) {
  return position_phrase("block", story->race->launch->grid_dim, side->block);
}

const char *story_verb(const RaceSide *side) {
  return !side->writes ? "reads" : side->is_atomic ? "updates" : "writes";
}

static unsigned differing_axes(CuemuDim shape, uint64_t one, uint64_t other) {
  CuemuDim a = dim_unrank(shape, one), b = dim_unrank(shape, other);
  return (a.x != b.x) | (a.y != b.y) << 1 | (a.z != b.z) << 2;
}

unsigned story_ignored_axes(const Story *story) {
  const RaceSide *a = story->first, *b = story->second;
  const TaskRecord *launch = story->race->launch;
  unsigned inputs = story_site(story, a)->context.inputs;
  return a->block != b->block
             ? differing_axes(launch->grid_dim, a->block, b->block) & ~(inputs >> INPUT_BLOCK_SHIFT)
             : differing_axes(launch->block_dim, a->thread, b->thread) & ~inputs;
}

Phrase story_ignored_index(const Story *story) {
  const RaceSide *a = story->first, *b = story->second;
  unsigned inputs = story_site(story, a)->context.inputs, ignored = story_ignored_axes(story);
  bool is_by_block = a->block != b->block;
  bool has_index = story->finding->variable && inputs & (INPUT_THREAD | INPUT_BLOCK | INPUT_LOOP);
  if (!ignored || a->site != b->site || inputs & INPUT_UNKNOWN || !has_index) return (Phrase){""};
  return phrase_of(", since the index does not depend on %s.%c",
                   is_by_block ? "blockIdx" : "threadIdx", "xyz"[__builtin_ctz(ignored)]);
}

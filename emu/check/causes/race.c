/* The order in which the program means the two accesses to run tells the mistake. That is their
 * order in the code, starting from the last barrier: an access that stands before that barrier was
 * reached through a loop's next round, or through the function's next call. */
#include "emu/check/causes/race.h"

static bool is_in_update(const Race *race, const RaceSide *side) {
  return context_at(race->launch->module, side->site)->store != 0;
}

/* A read of another thread's element says more than an update, and that more than two writes. */
unsigned race_rank(const Race *race) {
  const RaceSide *a = &race->sides[0], *b = &race->sides[1];
  unsigned detail = is_in_update(race, a) && is_in_update(race, b) ? 1
                    : a->writes && b->writes                       ? 0
                                                                   : 2;
  return race_reach(race) * 3 + detail;
}

static uint32_t distance_from(uint32_t barrier, uint32_t site) {
  return site < barrier ? site + CUEMU_MAX_SITES : site;
}

static Story story_of(Finding *finding, const Race *race, const char *element) {
  const CuemuModule *module = race->launch->module;
  const RaceSide *a = &race->sides[0], *b = &race->sides[1];
  uint32_t function = function_around(module, a->site);
  bool counts_from_barrier =
      race_reach(race) != REACH_GRID && function_around(module, race->barrier) == function;
  uint32_t barrier = counts_from_barrier ? race->barrier : 0;
  bool swaps =
      a->site == b->site || distance_from(barrier, b->site) < distance_from(barrier, a->site);
  Story story = {finding, race, module, element, swaps ? b : a, swaps ? a : b, false, false};
  story.is_in_one_function = function && function == function_around(module, b->site);
  story.second_is_in_next_round = story.second->site < story.first->site;
  if (story.is_in_one_function && race_reach(race) != REACH_GRID)
    finding->span = (RaceSpan){.barrier = race->barrier,
                               .from = distance_from(barrier, story.first->site),
                               .to = distance_from(barrier, story.second->site)};
  return story;
}

/* A store stands at its operator, which a long statement has on a line before its reads. */
bool is_one_statement(const Story *story) {
  if (story->first->writes || story->second->is_atomic || story->second_is_in_next_round)
    return false;
  const CuemuModule *module = story->module;
  uint32_t read = story->first->site, write = story->second->site;
  const CuemuSite *read_at = &module->sites[in_common_function(module, read, write)],
                  *write_at = &module->sites[in_common_function(module, write, read)];
  return read_at->line >= write_at->line && write_at->access == ACCESS_WRITE;
}

static const char *general_advice(const Story *story) {
  const RaceSide *a = story->first, *b = story->second;
  bool is_in_block = race_reach(story->race) != REACH_GRID;
  if (a->is_atomic || b->is_atomic)
    return "an atomic is safe only against other atomics; make both accesses atomic, or let one "
           "wait until the other has happened";
  if (a->writes && b->writes) return "give each element only one thread that writes it";
  if (is_in_block && story->race->block_uses_signals)
    return "the later access has to wait on a barrier or a flag that the other thread reaches only "
           "after its own access; in a loop, that holds in both directions";
  return "call __syncthreads() between the two accesses, where every thread of the block reaches "
         "it";
}

const char *explain_race(Finding *finding, const Race *race, const char *element) {
  Story story = story_of(finding, race, element);
  if (race->sides[0].is_atomic && race->sides[1].is_atomic) {
    explain_narrow_scope(&story);
    return "with nothing to order the two";
  }
  if (explain_missing_fence(&story)) return "with no fence to order the two";
  bool is_in_block = race_reach(race) != REACH_GRID;
  if (explain_short_stride(&story) || explain_slot(&story) || explain_lost_update(&story)) {
    finding->span = (RaceSpan){0};
    return "with nothing to order the two";
  }
  if (!is_in_block) {
    explain_across_blocks(&story);
    return "with no synchronisation in between";
  }
  if (!story.is_in_one_function || !explain_within_block(&story)) {
    finding->span = (RaceSpan){0};
    finding->help = general_advice(&story);
    return "with nothing to order the two";
  }
  if (finding->cause == CAUSE_SEVERAL_WRITERS) return "with nothing to order the two";
  if (!story.second_is_in_next_round) return "with no barrier in between";
  return story.first == &race->sides[1] ? "which may still be one round behind"
                                        : "which may already be one round ahead";
}

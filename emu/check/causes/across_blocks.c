/* Races between blocks. No __syncthreads() helps here, so none is advised. */
#include "emu/check/causes/race.h"

void explain_narrow_scope(const Story *story) {
  const CuemuSite *a = story_site(story, story->first), *b = story_site(story, story->second);
  const RaceSide *narrow = a->scope <= b->scope ? story->first : story->second;
  finding_explain(story->finding, CAUSE_NARROW_SCOPE,
                  "the atomic at %s has the scope of one %s, but %s and %s share %s",
                  story_line(story, narrow->site).text,
                  story_site(story, narrow)->scope == CUEMU_SCOPE_BLOCK ? "block" : "cluster",
                  story_block(story, story->first).text, story_block(story, story->second).text,
                  story->element);
  story->finding->help = "give both atomics, and the fences that go with them, the device's scope, "
                         "as atomicAdd without _block has, or .gpu in PTX";
}

static void explain_two_writers(const Story *story) {
  finding_explain(story->finding, CAUSE_ACROSS_BLOCKS, "%s and %s both write %s%s",
                  story_block(story, story->first).text, story_block(story, story->second).text,
                  story->element, story_ignored_index(story).text);
  story->finding->help = "give each block its own elements; to combine the blocks' results in one, "
                         "use an atomic or a second launch";
}

/* Whether a grid.sync() stands in the construct, between the sites `from` and `to`. */
static bool has_grid_barrier(const CuemuModule *module, uint32_t construct, uint32_t from,
                             uint32_t to) {
  for (uint32_t site = from + 1; site < to; site++)
    if (is_in_grid_barrier(module, &module->sites[site]) &&
        construct_contains(module, construct, site))
      return true;
  return false;
}

static bool synchronises_grid(const Story *story) {
  const CuemuModule *module = story->module;
  return has_grid_barrier(module, function_around(module, story->first->site), 0,
                          module->site_count);
}

/* `loop` is the innermost one around both accesses, or 0. */
static void advise_grid_barrier(const Story *story, uint32_t loop) {
  if (loop && has_grid_barrier(story->module, loop, story->first->site, story->second->site))
    finding_advise(story->finding,
                   "a block can start the next round while others are still in this one; call "
                   "grid.sync() at the end of %s too",
                   story_statement(story, loop).text);
  else
    story->finding->help = "call grid.sync() between the two accesses, where every thread of the "
                           "grid reaches it";
}

static void advise(const Story *story) {
  const CuemuModule *module = story->module;
  const RaceSide *first = story->first, *second = story->second;
  Finding *finding = story->finding;
  uint32_t loop = construct_around(module, first->site, second->site, CONSTRUCT_LOOP);
  if (story->race->is_shared)
    finding->help = "call cluster.sync() between the two accesses, in every block of the cluster";
  else if (!story->is_in_one_function)
    finding->help = "split the work into two launches, so that one access is in each";
  else if (synchronises_grid(story))
    advise_grid_barrier(story, loop);
  else if (second->is_atomic && story_site(story, first)->context.traits & STORE_OF_CONSTANT)
    finding->help = "set the starting value before the launch, with cudaMemset or cudaMemcpy";
  else if (second->is_atomic)
    finding->help = "an atomic is safe only against other atomics; make both accesses atomic, or "
                    "move one into another launch";
  else if (loop && context_at(module, loop)->traits & CONSTRUCT_HAS_BARRIER)
    finding_advise(finding,
                   "move %s to the host, with a launch for each step; where a step overwrites what "
                   "other blocks read, write to a second array",
                   story_statement(story, loop).text);
  else if (!first->writes)
    finding->help = "write the results to a second array, and leave this one as it is during the "
                    "launch";
  else
    finding_advise(finding, "end the kernel before %s, and do the rest in a second launch",
                   story_statement(story, in_common_function(
                                              module,
                                              statement_within(module,
                                                               construct_around(module, first->site,
                                                                                second->site, 0),
                                                               second->site),
                                              first->site))
                       .text);
}

void explain_across_blocks(const Story *story) {
  const RaceSide *first = story->first, *second = story->second;
  if (first->writes && second->writes && !first->is_atomic && !second->is_atomic) {
    explain_two_writers(story);
    return;
  }
  const CuemuContext *function =
      context_at(story->module, function_around(story->module, first->site));
  finding_explain(story->finding, CAUSE_ACROSS_BLOCKS,
                  "%s %s %s at %s, and %s %s it at %s; blocks run in any order%s",
                  story_block(story, first).text, story_verb(first), story->element,
                  story_line(story, first->site).text, story_block(story, second).text,
                  story_verb(second), story_line(story, second->site).text,
                  function->traits & CONSTRUCT_HAS_BARRIER && !synchronises_grid(story)
                      ? ", and __syncthreads() waits only for the threads of its own block"
                      : "");
  advise(story);
}

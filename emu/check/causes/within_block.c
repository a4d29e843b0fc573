/* Races between the threads of one block: which barrier is missing, and where it belongs. */
#include "emu/check/causes/race.h"

/* Where a barrier would order the two accesses. */
typedef struct {
  uint32_t construct; /* that it has to stand directly in */
  uint32_t after;     /* the statement that it follows */
  uint32_t loop;      /* whose rounds it separates; else 0 */
} Gap;

static const CuemuContext *context(const Story *story, uint32_t site) {
  return context_at(story->module, site);
}

static bool may_have_barrier(const Story *story, uint32_t construct) {
  return context(story, construct)->traits & (CONSTRUCT_HAS_BARRIER | CONSTRUCT_HAS_CALL) ||
         construct_contains(story->module, construct, story->race->barrier);
}

/* The innermost loop around both accesses whose rounds all threads run, and nothing separates. */
static uint32_t loop_without_barrier(const Story *story) {
  uint32_t loop = story->first->site;
  do loop = construct_around(story->module, loop, story->second->site, CONSTRUCT_LOOP);
  while (loop && context(story, loop)->inputs & INPUT_THREAD);
  return loop && !may_have_barrier(story, loop) ? loop : 0;
}

static Gap gap_at_end_of(const Story *story, uint32_t loop, uint32_t site) {
  const CuemuModule *module = story->module;
  return (Gap){loop, in_common_function(module, statement_within(module, loop, site), loop), loop};
}

static Gap find_gap(const Story *story) {
  const CuemuModule *module = story->module;
  uint32_t first = story->first->site, second = story->second->site;
  uint32_t loop = construct_around(module, first, second, CONSTRUCT_LOOP);
  if (story->second_is_in_next_round && loop) return gap_at_end_of(story, loop, first);
  uint32_t common = construct_around(module, first, second, 0);
  return (Gap){common, in_common_function(module, statement_within(module, common, first), second),
               0};
}

/* What has to change first, if only some threads would reach a barrier in the gap. */
static Phrase how_to_reach(const Story *story, Gap gap) {
  uint32_t divergent = divergent_construct(story->module, gap.construct);
  if (!divergent) return (Phrase){""};
  Phrase name = story_statement(story, divergent);
  if (!(context(story, divergent)->traits & CONSTRUCT_LOOP) ||
      (!gap.loop && context(story, story->first->site)->inputs & INPUT_LOOP))
    return phrase_of("; every thread has to reach it, so end %s there, and begin it again after "
                     "the barrier",
                     name.text);
  return phrase_of("; every thread has to reach it, so let %s run the same number of rounds in all "
                   "threads",
                   name.text);
}

static Phrase where(const Story *story, Gap gap) {
  const CuemuModule *module = story->module;
  const CuemuSite *after = &module->sites[gap.after],
                  *before =
                      &module->sites[in_common_function(module, story->second->site, gap.after)];
  /* The test of a do-while loop stands after its body. */
  if (gap.loop && before->line < module->sites[gap.loop].line &&
      after->line >= module->sites[gap.loop].line)
    return phrase_of("as the first statement in the body of %s",
                     story_statement(story, gap.loop).text);
  if (gap.loop && module->sites[gap.loop].line <= before->line &&
      lacks_braces(&module->sites[gap.loop], after))
    return phrase_of("after %s, and put both in braces as the body of %s",
                     story_statement(story, gap.after).text, story_statement(story, gap.loop).text);
  if (gap.loop || after->line != before->line ||
      after->context.traits & (CONSTRUCT_LOOP | CONSTRUCT_CONDITIONAL))
    return phrase_of("after %s", story_statement(story, gap.after).text);
  return phrase_of("between the two accesses at %s", story_line(story, gap.after).text);
}

static void advise_barrier(const Story *story, Gap gap, const char *barrier) {
  uint32_t loop = gap.loop ? 0 : loop_without_barrier(story);
  Phrase second = loop ? phrase_of(", and another at the end of each round of %s",
                                   story_statement(story, loop).text)
                       : (Phrase){""};
  bool is_for_block = story->finding->cause != CAUSE_WARP_SYNCHRONOUS;
  finding_advise(story->finding, "add %s %s%s%s", barrier, where(story, gap).text, second.text,
                 is_for_block ? how_to_reach(story, gap).text : "");
}

/* ---- The causes ---- */

static bool relies_on_lockstep(const Story *story, Gap gap) {
  if (race_reach(story->race) != REACH_WARP) return false;
  const CuemuSite *a = story_site(story, story->first), *b = story_site(story, story->second);
  if ((a->flags | b->flags) & SITE_VOLATILE) return true;
  if (dim_volume(story->race->launch->block_dim) <= WARP_SIZE) return false;
  /* As in `if (threadIdx.x < 32)`, unless that guards a single step of a longer computation. */
  const CuemuContext *guard = context(story, divergent_construct(story->module, gap.construct));
  bool is_for_one_warp = guard->traits & CONSTRUCT_CONDITIONAL &&
                         !(guard->inputs & (INPUT_BLOCK | INPUT_LOOP | INPUT_MEMORY));
  return is_for_one_warp || a->context.inputs & b->context.inputs & INPUT_LANE;
}

static void explain_lockstep(const Story *story, Gap gap) {
  const CuemuSite *a = story_site(story, story->first), *b = story_site(story, story->second);
  finding_explain(story->finding, CAUSE_WARP_SYNCHRONOUS,
                  "%s and %s share %s as if the lanes of a warp ran in step; since Volta they need "
                  "not%s",
                  story_thread(story, story->first).text, story_thread(story, story->second).text,
                  story->element,
                  (a->flags | b->flags) & SITE_VOLATILE ? ", and volatile does not change that"
                                                        : "");
  if (is_one_statement(story) || (a->context.store && a->context.update) || b->context.update)
    story->finding->help =
        "in every step, read into a local variable, call __syncwarp(), write, and "
        "call __syncwarp() again; or pass the values with __shfl_down_sync";
  else
    advise_barrier(story, gap, "__syncwarp()");
}

static void explain_rounds(const Story *story, uint32_t loop) {
  Gap gap = gap_at_end_of(story, loop, story->second->site);
  finding_explain(story->finding, CAUSE_MISSING_BARRIER,
                  "nothing separates the rounds of %s, so %s can read %s before or after %s has "
                  "updated it",
                  story_statement(story, loop).text, story_thread(story, story->first).text,
                  story->element, story_thread(story, story->second).text);
  advise_barrier(story, gap, "__syncthreads()");
  story->finding->span.is_between_rounds = true;
}

static void explain_in_place(const Story *story, Gap gap) {
  finding_explain(
      story->finding, CAUSE_IN_PLACE_UPDATE,
      "one statement reads other threads' elements and writes its own, so %s can read %s "
      "before or after %s has changed it",
      story_thread(story, story->first).text, story->element,
      story_thread(story, story->second).text);
  if (context(story, divergent_construct(story->module, gap.construct))->traits & CONSTRUCT_LOOP)
    story->finding->help = "write the results to a second array";
  else
    finding_advise(story->finding,
                   "split %s in two: compute the value in a local variable, call __syncthreads(), "
                   "and then store it%s",
                   story_line(story, story->second->site).text, how_to_reach(story, gap).text);
}

/* Whether two threads meet at one store whatever barriers there are, since no loop gives them
 * different turns or different elements. */
static bool always_collide(const Story *story) {
  const CuemuContext *store = context(story, story->first->site);
  if (story->first->site != story->second->site || store->traits & STORE_OF_CONSTANT ||
      store->inputs & (INPUT_LOOP | INPUT_MEMORY | INPUT_UNKNOWN))
    return false;
  return !divergent_construct(story->module, store->construct) ||
         !construct_around(story->module, story->first->site, story->first->site, CONSTRUCT_LOOP);
}

static void explain_two_writers(const Story *story) {
  story->finding->span.outlasts_barriers = always_collide(story);
  finding_explain(story->finding, CAUSE_SEVERAL_WRITERS,
                  "%s and %s both write %s%s, and either value may be the one that stays",
                  story_thread(story, story->first).text, story_thread(story, story->second).text,
                  story->element, story_ignored_index(story).text);
  bool is_for_all = story->race->is_shared && !context(story, story->first->site)->inputs;
  story->finding->help =
      is_for_all
          ? "the block has only one of it; if each thread needs its own, use a local variable; "
            "else let one thread write it, or combine the values with an atomic or a reduction"
          : "give each element only one thread that writes it; to combine the values, "
            "use an atomic or a reduction";
}

/* The user's calls that the two accesses are in, if they are two different ones; else zeros. */
static bool are_in_two_calls(const Story *story, uint32_t calls[2]) {
  const CuemuModule *module = story->module;
  uint32_t first = story->first->site, second = story->second->site;
  calls[0] = in_common_function(module, first, second);
  calls[1] = in_common_function(module, second, first);
  return calls[0] != first && calls[1] != second && calls[0] != calls[1];
}

static bool is_in_library(const Story *story, const RaceSide *side) {
  return story_site(story, side)->flags & SITE_LIBRARY && !side->is_atomic;
}

static void explain_order(const Story *story, Gap gap) {
  const RaceSide *first = story->first, *second = story->second;
  Phrase early = story_thread(story, first), late = story_thread(story, second);
  uint32_t calls[2];
  bool is_reuse = second->writes && (!first->writes || (first->is_atomic && !second->is_atomic) ||
                                     (is_in_library(story, first) && is_in_library(story, second)));
  Cause cause = is_reuse ? CAUSE_REUSE_BEFORE_BARRIER : CAUSE_MISSING_BARRIER;
  const char *verb = is_reuse ? "overwrites" : story_verb(second);
  Phrase clause = is_reuse ? phrase_of("while %s may still use it", early.text)
                           : phrase_of("without waiting until %s has written it", early.text);
  if (story->second_is_in_next_round)
    finding_explain(story->finding, cause, "%s is already in the next %s%s, and %s %s %s",
                    late.text, gap.loop ? "round of " : "call of this function",
                    gap.loop ? story_statement(story, gap.loop).text : "", verb, story->element,
                    clause.text);
  else if (is_reuse && are_in_two_calls(story, calls))
    finding_explain(story->finding, cause,
                    "%s is already in the call at %s, and overwrites %s %s in the call at %s",
                    late.text, story_line(story, calls[1]).text, story->element, clause.text,
                    story_line(story, calls[0]).text);
  else
    finding_explain(story->finding, cause, "%s %s %s at %s %s at %s", late.text, verb,
                    story->element, story_line(story, second->site).text, clause.text,
                    story_line(story, first->site).text);
  advise_barrier(story, gap, "__syncthreads()");
}

/* ---- Choosing among them ---- */

/* A barrier that this code cannot see may be the one that the program relies on. */
static bool has_hidden_synchronisation(const Story *story, Gap gap) {
  const CuemuModule *module = story->module;
  uint32_t loop = construct_around(module, story->first->site, story->second->site, CONSTRUCT_LOOP),
           barrier = story->race->barrier;
  if (loop && barrier && context(story, loop)->traits & CONSTRUCT_HAS_CALL &&
      function_around(module, barrier) != function_around(module, loop))
    return true;
  return story->race->block_uses_signals &&
         (loop_without_barrier(story) || divergent_construct(module, gap.construct));
}

static bool explain_within_library_call(const Story *story) {
  uint32_t calls[2];
  if (!is_in_library(story, story->first) || !is_in_library(story, story->second) ||
      story->second_is_in_next_round || are_in_two_calls(story, calls) || calls[0] != calls[1])
    return false;
  story->finding->span = (RaceSpan){0};
  story->finding->help = "each warp or group that makes this call needs its own storage, and a "
                         "barrier before it uses that storage again";
  return true;
}

static bool are_competing_writes(const Story *story) {
  const RaceSide *first = story->first, *second = story->second;
  if (!first->writes || !second->writes || first->is_atomic || second->is_atomic ||
      (is_in_library(story, first) && is_in_library(story, second)))
    return false;
  const CuemuContext *a = context(story, first->site), *b = context(story, second->site);
  /* An update reads the first value, and a constant is a default that is meant to be replaced. */
  return first->site == second->site || !(b->store || a->traits & STORE_OF_CONSTANT);
}

/* As in a swap that was not inlined. Only its caller knows which threads run it, and how often. */
static bool is_bare_helper(const Story *story) {
  const CuemuContext *write = context(story, story->second->site);
  uint32_t function = function_around(story->module, story->second->site);
  return write->inputs == INPUT_UNKNOWN && !write->store && write->construct == function &&
         !(context(story, function)->traits & CONSTRUCT_HAS_BARRIER);
}

bool explain_within_block(const Story *story) {
  Gap gap = find_gap(story);
  story->finding->span.bare_loop = loop_without_barrier(story);
  bool is_statement = is_one_statement(story) || (story->first->site == story->second->site &&
                                                  context(story, story->first->site)->store);
  uint32_t calls[2], rounds = is_statement ? loop_without_barrier(story) : 0;
  if (explain_within_library_call(story)) return true;
  if (are_competing_writes(story) && !rounds) {
    explain_two_writers(story);
    return true;
  }
  /* A look at a value just before an atomic on it is not meant to wait for anything. */
  bool is_peek = !story->first->writes && story->second->is_atomic &&
                 !story->second_is_in_next_round && !are_in_two_calls(story, calls);
  if (is_peek || (is_statement && is_bare_helper(story)) || has_hidden_synchronisation(story, gap))
    return false;
  if (relies_on_lockstep(story, rounds ? gap_at_end_of(story, rounds, story->second->site) : gap))
    explain_lockstep(story, gap);
  else if (rounds)
    explain_rounds(story, rounds);
  else if (is_statement)
    explain_in_place(story, gap);
  else
    explain_order(story, gap);
  return true;
}

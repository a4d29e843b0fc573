/* Data that is handed over with a flag, a counter or a lock, but without the fences that such a
 * handover needs. The evidence is a wait before one access, and a signal on the same variable after
 * the other. */
#include "emu/check/causes/race.h"

enum { DECIDED_AT_RUN_TIME = INPUT_MEMORY | INPUT_UNKNOWN };

static bool reads_flag(const CuemuSite *site) {
  return site->access == ACCESS_READ
             ? site->flags & SITE_POLL
             : site->access >= ACCESS_ATOMIC_READ && !(site->flags & SITE_RESULT_UNUSED);
}

static bool sets_flag(const CuemuSite *site) {
  return site->access == ACCESS_ATOMIC_WRITE ||
         (site->access == ACCESS_WRITE && site->flags & SITE_VOLATILE);
}

static bool is_in_spin(const CuemuModule *module, uint32_t site) {
  const CuemuContext *around = context_at(module, context_at(module, site)->construct);
  return around->traits & CONSTRUCT_LOOP && around->inputs & DECIDED_AT_RUN_TIME;
}

/* As in `if (is_last_block)`, which follows the atomic that has decided it. */
static bool depends_on_outcome(const CuemuModule *module, uint32_t access, uint32_t wait) {
  uint32_t common = construct_around(module, access, wait, 0);
  const CuemuContext *guard = context_at(module, statement_within(module, common, access));
  return guard->traits & CONSTRUCT_CONDITIONAL && guard->inputs & DECIDED_AT_RUN_TIME;
}

static uint32_t signal_after(const CuemuModule *module, uint32_t access, uint32_t variable) {
  uint32_t function = function_around(module, access);
  for (uint32_t site = access + 1; site < module->site_count; site++)
    if (sets_flag(&module->sites[site]) && module->sites[site].variable == variable &&
        function_around(module, site) == function)
      return site;
  return 0;
}

/* Returns the site of the signal, or 0. */
static uint32_t find_handover(const Story *story, uint32_t giver, uint32_t taker) {
  const CuemuModule *module = story->module;
  bool spans_blocks = race_reach(story->race) == REACH_GRID;
  for (uint32_t wait = taker; --wait;) {
    const CuemuSite *site = &module->sites[wait];
    /* A grid barrier has its fences. */
    if (!reads_flag(site) || is_in_grid_barrier(module, site) ||
        site->variable == module->sites[taker].variable ||
        function_around(module, wait) != function_around(module, taker))
      continue;
    if (!is_in_spin(module, wait) && !(spans_blocks && depends_on_outcome(module, taker, wait)))
      continue;
    uint32_t signal = signal_after(module, giver, site->variable);
    if (signal) return signal;
  }
  return 0;
}

/* The race is on the flag itself. A barrier here would make the spinning thread wait for ever. */
static bool explain_plain_flag(const Story *story, const RaceSide *writer, const RaceSide *reader) {
  const CuemuContext *read = context_at(story->module, reader->site),
                     *loop = context_at(story->module, read->construct);
  bool decides_loop = story_site(story, reader)->flags & SITE_POLL || !(loop->inputs & INPUT_LOOP);
  if (!decides_loop || reader->writes || read->store || read->inputs & INPUT_LOOP ||
      !is_in_spin(story->module, reader->site) || loop->traits & CONSTRUCT_HAS_BARRIER ||
      construct_contains(story->module, read->construct, writer->site))
    return false;
  story->finding->span = (RaceSpan){0};
  finding_explain(
      story->finding, CAUSE_MISSING_FENCE,
      "%s waits for %s, which %s sets; such a flag has to be atomic, with a fence on each side",
      story_statement(story, read->construct).text, story->element,
      story_line(story, writer->site).text);
  story->finding->help = "call __threadfence() and then set the flag with atomicExch; read it with "
                         "atomicAdd(&flag, 0), and call __threadfence() after the loop";
  return true;
}

static bool takes_lock(const CuemuModule *module, uint32_t site) {
  return module->sites[site].flags & SITE_MAY_LOCK && is_in_spin(module, site);
}

/* The plain store that gives back the lock which `taken` has taken; else 0. */
static uint32_t plain_unlock(const CuemuModule *module, uint32_t taken) {
  uint32_t lock = module->sites[taken].variable, function = function_around(module, taken);
  for (uint32_t at = taken + 1; lock && at < module->site_count; at++) {
    const CuemuSite *site = &module->sites[at];
    if (site->variable != lock || site->access == ACCESS_READ ||
        function_around(module, at) != function)
      continue;
    return site->access == ACCESS_WRITE && site->context.traits & STORE_OF_CONSTANT &&
                   !(site->flags & SITE_VOLATILE)
               ? at
               : 0;
  }
  return 0;
}

/* The race is on the lock itself, or on what it guards. */
static bool explain_plain_unlock(const Story *story, const RaceSide *writer) {
  const CuemuModule *module = story->module;
  uint32_t last = larger(story->first->site, story->second->site);
  for (uint32_t taken = smaller(story->first->site, story->second->site); taken; taken--) {
    if (!takes_lock(module, taken) ||
        function_around(module, taken) != function_around(module, writer->site))
      continue;
    uint32_t unlock = plain_unlock(module, taken);
    if (unlock < last) return false;
    finding_explain(story->finding, CAUSE_MISSING_FENCE,
                    "the lock that %s takes is given back at %s with a plain store, which orders "
                    "nothing",
                    story_line(story, taken).text, story_line(story, unlock).text);
    finding_advise(story->finding,
                   "at %s, call __threadfence() and then give the lock back with atomicExch; the "
                   "thread that has taken it needs a __threadfence() too",
                   story_line(story, unlock).text);
    story->finding->span = (RaceSpan){0};
    return true;
  }
  return false;
}

bool explain_missing_fence(const Story *story) {
  const RaceSide *writer = story->first->writes ? story->first : story->second,
                 *other = writer == story->first ? story->second : story->first;
  if (explain_plain_flag(story, writer, other) || explain_plain_unlock(story, writer)) return true;
  bool spans_blocks = race_reach(story->race) == REACH_GRID;
  /* Within a block, a fence or an mbarrier that has run reaches far enough. */
  if (!story->is_in_one_function || (story->race->is_shared && spans_blocks) ||
      (!spans_blocks && story->race->block_uses_signals))
    return false;
  /* A reader may signal too, to say that the memory may now be overwritten. */
  const RaceSide *giver = find_handover(story, writer->site, other->site) ? writer : other,
                 *taker = giver == writer ? other : writer;
  uint32_t handover = find_handover(story, giver->site, taker->site);
  if (!handover) return false;
  Phrase signal = story_line(story, handover);
  story->finding->span = (RaceSpan){0};
  finding_explain(
      story->finding, CAUSE_MISSING_FENCE,
      "%s tells another %s that %s %s, but no fence that reaches it has run since the %s at %s, "
      "so the signal can arrive too early",
      signal.text, spans_blocks ? "block" : "thread", story->element,
      giver->writes ? "is ready" : "may be overwritten", giver->writes ? "write" : "read",
      story_line(story, giver->site).text);
  finding_advise(
      story->finding,
      "call __threadfence() just before %s, and again in the %s that has seen the signal, "
      "before %s; if other threads used the data, add __syncthreads() before the first fence",
      signal.text, spans_blocks ? "block" : "thread", story_line(story, taker->site).text);
  return true;
}

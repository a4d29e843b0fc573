#include "emu/execute/fibers/deadlock_cause.h"
#include "abi/mbarrier.h"
#include "emu/check/causes/program_text.h"
#include "emu/memory/arena.h"
#include "emu/report/wording.h"
#include <string.h>

typedef struct {
  Finding *finding;
  const WaitingGroup *groups, *end;
} Deadlock;

static Phrase line_of(const Deadlock *deadlock, const WaitingGroup *group) {
  return at_line(place_site(&group->place), deadlock->finding->places);
}

/* Only this worker's blocks are known, so nothing is said of the threads of other blocks. */
static Phrase where_others_are(const Deadlock *deadlock, const WaitingGroup *group) {
  for (const WaitingGroup *other = deadlock->groups; other < deadlock->end; other++)
    if (other != group)
      return phrase_of("; other threads are held up%s", line_of(deadlock, other).text);
  if (arena_contains(group->thread->polled) && group->block->grid->block_count > 1)
    return (Phrase){""};
  if (group->block->live == group->block->thread_count)
    return phrase_of("; all threads of the block are in this wait");
  return phrase_of("; the block's other threads have returned");
}

/* False unless the address lies in memory that can still be read. */
static bool locate(const Block *block, const char *address, uint32_t size, Object *object) {
  const Launch *launch = &block->grid->launch;
  for (const uint32_t *number = launch->kernel->shared_variables; *number; number++) {
    const CuemuVariable *variable = &launch->module->variables[*number];
    bool is_static = variable->kind == VARIABLE_SHARED;
    uint32_t offset = is_static ? variable->offset : launch->kernel->dynamic_offset;
    *object = (Object){OBJECT_SHARED, block->segment.fast.base + offset,
                       is_static ? variable->size : launch->dynamic_shared, .variable = variable};
    if (object_holds(object, address, size)) return true;
  }
  Region *region = arena_find_live(address);
  if (region) *object = object_of_region(region);
  return region && object_holds(object, address, size);
}

/* What a spinning thread keeps reading. */
typedef struct {
  Phrase name;
  bool is_named; /* by the user, unlike a library's own counter */
  int64_t value;
  const CuemuSite *site;
} Polled;

static bool find_polled(const WaitingGroup *group, Polled *polled) {
  const Thread *thread = group->thread;
  if (!group->spins || !thread->polled_site || !thread->repeats) return false;
  polled->site = block_site(group->block, thread->polled_site);
  uint32_t size = polled->site->alignment;
  Object object;
  if (!size || size > sizeof polled->value || !locate(group->block, thread->polled, size, &object))
    return false;
  if (!object.variable && polled->site->variable)
    object.variable = &group->block->grid->launch.module->variables[polled->site->variable];
  uint64_t bits = 0;
  memcpy(&bits, thread->polled, size);
  polled->value = (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
  polled->name = object_element(&object, thread->polled, size);
  const char *name = object_name(&object);
  polled->is_named =
      name ? strncmp(name, "__", 2) != 0 : object.region && object.region->allocated_at;
  return true;
}

/* ---- mbarriers ---- */

static AwaitedMbarrier *find_mbarrier(Block *block, const void *address) {
  for (uint32_t i = 0; i < block->mbarrier_count; i++)
    if (block->mbarriers[i].address == address) return &block->mbarriers[i];
  return NULL;
}

void __cuemu_note_phase_wait(const void *barrier, unsigned parity, int is_over) {
  Block *block = current_block;
  AwaitedMbarrier *known = find_mbarrier(block, barrier);
  if (!known && block->mbarrier_count == COUNT_OF(block->mbarriers)) return;
  if (!known)
    *(known = &block->mbarriers[block->mbarrier_count++]) = (AwaitedMbarrier){.address = barrier};
  if (is_over) *known = (AwaitedMbarrier){barrier, true, parity};
}

typedef struct {
  Phrase name;
  unsigned pending, expected, parity;
  long long bytes;
  bool skipped_a_phase; /* the last phase has ended, and no wait of the block has seen that */
} Mbarrier;

static bool find_awaited(const WaitingGroup *group, Mbarrier *barrier) {
  const AwaitedMbarrier *known = find_mbarrier(group->block, group->thread->polled);
  Polled polled;
  if (!known || !find_polled(group, &polled)) return false;
  unsigned parity = polled.value >> PARITY_SHIFT & 1;
  *barrier = (Mbarrier){polled.name,
                        polled.value & COUNT_MASK,
                        polled.value >> EXPECTED_SHIFT & COUNT_MASK,
                        parity,
                        polled.value >> BYTES_SHIFT,
                        known->has_passed ? known->passed_parity == parity : parity};
  return true;
}

static bool explain_bytes(const Deadlock *deadlock, const WaitingGroup *group) {
  Mbarrier barrier;
  if (!find_awaited(group, &barrier) || !barrier.bytes || barrier.pending) return false;
  finding_explain(
      deadlock->finding, CAUSE_BYTE_COUNT,
      "the mbarrier %s was told to expect %lld bytes %s than its copies brought, so the "
      "phase that is awaited%s never ends",
      barrier.name.text, barrier.bytes < 0 ? -barrier.bytes : barrier.bytes,
      barrier.bytes < 0 ? "fewer" : "more", line_of(deadlock, group).text);
  deadlock->finding->help = "in each phase, let the expect_tx counts of all threads add up to the "
                            "bytes of the copies that complete on this barrier";
  return true;
}

static bool explain_phase(const Deadlock *deadlock, const WaitingGroup *group) {
  Mbarrier barrier;
  if (!find_awaited(group, &barrier) || !barrier.skipped_a_phase || barrier.bytes ||
      barrier.pending != barrier.expected)
    return false;
  finding_explain(
      deadlock->finding, CAUSE_WRONG_PHASE,
      "the wait%s is for the wrong phase: that of parity %u of %s has ended unseen, and "
      "it waits for the next, at which nothing arrives",
      line_of(deadlock, group).text, !barrier.parity, barrier.name.text);
  deadlock->finding->help =
      "wait with parity 0 for a barrier's first phase, and flip the parity after each use of that "
      "barrier; its count must be the arrivals of one phase, and those of the next must not come "
      "before this wait";
  return true;
}

static bool explain_arrivals(const Deadlock *deadlock, const WaitingGroup *group) {
  Mbarrier barrier;
  if (!find_awaited(group, &barrier) || !barrier.pending || barrier.pending >= barrier.expected)
    return false;
  finding_explain(
      deadlock->finding, CAUSE_ARRIVAL_COUNT,
      "the mbarrier %s expects %u arrivals in each phase, and the one that is awaited%s "
      "gets only %u%s",
      barrier.name.text, barrier.expected, line_of(deadlock, group).text,
      barrier.expected - barrier.pending, where_others_are(deadlock, group).text);
  deadlock->finding->help = "initialise it with the number of threads that arrive in each phase, "
                            "or let the missing ones arrive too";
  return true;
}

/* Either the arrival or the parity may be wrong, so this names no cause. */
static bool advise_on_idle_mbarrier(const Deadlock *deadlock, const WaitingGroup *group) {
  Mbarrier barrier;
  if (!find_awaited(group, &barrier)) return false;
  bool is_first = !find_mbarrier(group->block, group->thread->polled)->has_passed;
  finding_advise(
      deadlock->finding,
      "no thread has arrived at the phase of %s that is awaited%s; let the thread that "
      "should arrive do so, or check the parities: %s",
      barrier.name.text, line_of(deadlock, group).text,
      is_first ? "a first wait that is meant to pass at once, as for an empty slot, needs parity 1"
               : "every wait, on each barrier, must flip its parity with each use");
  return true;
}

/* ---- Named barriers ---- */

static bool explain_named_barrier(const Deadlock *deadlock, const WaitingGroup *group) {
  const Block *block = group->block;
  uint32_t warp = group->thread->abi.rank / WARP_SIZE, ids = block->barrier.ids;
  if (block->warps[warp].at_barrier & lane_bit(group->thread) && ids & (ids - 1)) {
    finding_explain(deadlock->finding, CAUSE_BARRIER_NUMBER,
                    "the threads of one block wait at %s, and each of these needs the whole block",
                    numbers_phrase("barrier", &ids, PROGRAM_BARRIERS).text);
    deadlock->finding->help = "give the threads that are to meet the same barrier number, which is "
                              "0 for __syncthreads(); a barrier for a part of the block needs that "
                              "part's count of threads too";
    return true;
  }
  for (unsigned id = 0; id < PROGRAM_BARRIERS; id++) {
    const NamedBarrier *barrier = &block->named[id];
    if (!(barrier->waiting_warps >> warp & 1)) continue;
    finding_explain(deadlock->finding, CAUSE_ARRIVAL_COUNT,
                    "barrier %u%s waits for %u threads, and only %u arrive at it%s", id,
                    line_of(deadlock, group).text, barrier->expected, barrier->arrived,
                    where_others_are(deadlock, group).text);
    deadlock->finding->help = "give the threads that are to meet the same barrier number, and as "
                              "its count all of them, whether they wait or only arrive";
    return true;
  }
  return false;
}

/* ---- Flags and locks ---- */

static bool explain_unstarted_blocks(const Deadlock *deadlock, const WaitingGroup *group) {
  const Grid *grid = group->block->grid;
  if (!group->spins || !arena_contains(group->thread->polled) ||
      grid->next_block >= grid->block_count)
    return false;
  finding_advise(deadlock->finding,
                 "not all of the %llu blocks can run at once, and the rest start only when others "
                 "end; if the loop%s waits for them, split the kernel into two launches there",
                 (unsigned long long)grid->block_count, line_of(deadlock, group).text);
  return true;
}

static bool explain_flag(const Deadlock *deadlock, const WaitingGroup *group) {
  Polled flag;
  if (!find_polled(group, &flag) || !flag.is_named) return false;
  Phrase line = line_of(deadlock, group), others = where_others_are(deadlock, group);
  if (flag.site->flags & SITE_MAY_LOCK) {
    finding_explain(deadlock->finding, CAUSE_FLAG_NEVER_SET,
                    "the loop%s tries to take %s, which stays %lld%s", line.text, flag.name.text,
                    (long long)flag.value, others.text);
    deadlock->finding->help = "a lock has to start free, and its holder has to release it on every "
                              "path, before any barrier or return";
    return true;
  }
  finding_explain(deadlock->finding, CAUSE_FLAG_NEVER_SET,
                  "the loop%s waits for %s to change, and it stays %lld%s", line.text,
                  flag.name.text, (long long)flag.value, others.text);
  deadlock->finding->help =
      "compare the value that ends the loop with the last one that is written there; the thread "
      "that writes it must not first wait for this one, as at a barrier after the loop";
  return true;
}

/* The missing blocks may be another worker's, so this names no cause. */
static bool advise_on_grid_barrier(const Deadlock *deadlock, const WaitingGroup *group) {
  const Grid *grid = group->block->grid;
  Polled polled;
  if (!find_polled(group, &polled) || !is_in_grid_barrier(grid->launch.module, polled.site))
    return false;
  finding_advise(
      deadlock->finding,
      "the grid.sync()%s waits for all %llu blocks, and not all of them come; let every "
      "thread call it equally often, with no branch, return or shorter loop that skips it",
      line_of(deadlock, group).text, (unsigned long long)grid->block_count);
  return true;
}

/* One wait holds up others, so the rules that single out a mistake come first. */
static bool (*const rules[])(const Deadlock *deadlock, const WaitingGroup *group) = {
    explain_bytes,         explain_phase,           explain_arrivals,
    explain_named_barrier, advise_on_idle_mbarrier, explain_unstarted_blocks,
    explain_flag,          advise_on_grid_barrier,
};

void explain_deadlock(Finding *finding, const WaitingGroup *groups, unsigned count) {
  Deadlock deadlock = {finding, groups, groups + count};
  for (size_t rule = 0; rule < COUNT_OF(rules); rule++)
    for (const WaitingGroup *group = groups; group < deadlock.end; group++)
      if (rules[rule](&deadlock, group)) return;
  finding->help = "find the thread that should end the wait; it has returned, or waits itself, or "
                  "never writes the awaited value";
}

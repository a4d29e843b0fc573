/* __syncthreads and named barriers. */
#include "base/util.h"
#include "emu/check/check.h"
#include "emu/execute/fibers/block.h"
#include "emu/execute/fibers/handoff.h"
#include "emu/execute/fibers/schedule.h"
#include "emu/execute/tasks/observer.h"
#include "emu/report/finding.h"
#include "emu/report/wording.h"

static bool is_same_source(const CuemuSite *a, const CuemuSite *b) {
  return a->file == b->file && a->line == b->line && a->column == b->column;
}

static uint32_t count_waiting_at(Block *block, const CuemuSite *site) {
  uint32_t count = 0;
  for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
    EACH_BIT(lane, warp->at_barrier)
  count += is_same_source(block_site(block, lanes_of(block, warp)[lane].site), site);
  return count;
}

/* The first thread that waits at a barrier other than `except`, which may be NULL. */
static Thread *first_waiting(Block *block, const CuemuSite *except) {
  for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
    EACH_BIT(lane, warp->at_barrier) {
      Thread *thread = &lanes_of(block, warp)[lane];
      if (!except || !is_same_source(block_site(block, thread->site), except)) return thread;
    }
  }
  return NULL;
}

static Place place_waiting(Block *block, const Thread *thread) {
  return place_in_block(block, thread, thread->site, "barrier");
}

static void label_group(Block *block, Place *place, const Thread *first) {
  uint32_t count = count_waiting_at(block, block_site(block, first->site));
  place->label = emu_format("%u of %u threads wait%s here, starting with %s", count,
                            block->thread_count, count == 1 ? "s" : "", place_who(place).text);
}

/* Those that wait at the same barrier as `first`; or, if that is NULL, those that have returned. */
static Phrase threads_like(Block *block, const Thread *first) {
  uint32_t bits[MAX_WARPS] = {0};
  for (Thread *thread = block->threads; thread < block->threads + block->thread_count; thread++) {
    bool is_live = warp_of(block, thread)->live & lane_bit(thread);
    if (first ? is_live &&
                    is_same_source(block_site(block, thread->site), block_site(block, first->site))
              : !is_live)
      bits[thread->abi.rank / WARP_SIZE] |= lane_bit(thread);
  }
  return numbers_phrase("thread", bits, block->thread_count);
}

static bool calls_differ(const Place *a, const Place *b) {
  for (uint32_t i = 1; i < smaller(a->frame_count, b->frame_count); i++)
    if (!is_same_source(a->frames[i], b->frames[i])) return true;
  return false;
}

static void report_different_calls(Block *block, const Thread *one) {
  Place here = place_waiting(block, one);
  for (const Thread *other = one + 1; other < block->threads + block->thread_count; other++) {
    if (!other->site || other->site == one->site) continue;
    Place there = place_waiting(block, other);
    if (!calls_differ(&here, &there)) continue;
    block->barrier.warned = true;
    Finding *finding = finding_open(KIND_BARRIER_DIVERGENCE, SEVERITY_WARNING, here, &there, NULL);
    if (!finding) return;
    finding->message =
        emu_format("threads of one block reach this barrier through different calls");
    finding->places[0].label = emu_format("%s waits here", place_who(&here).text);
    finding->places[1].note = emu_format("%s comes by another way", place_who(&there).text);
    finding->help = "current GPUs let them meet, but CUDA leaves it undefined; make the call "
                    "outside the branch";
    finding_close(finding);
    return;
  }
}

static void report_divergence(Block *block) {
  Thread *one = first_waiting(block, NULL),
         *other = first_waiting(block, block_site(block, one->site));
  if (!other) {
    if (!block->barrier.warned) report_different_calls(block, one);
    return;
  }
  block->barrier.warned = true;
  Finding *finding =
      finding_open(KIND_BARRIER_DIVERGENCE, SEVERITY_ERROR, place_waiting(block, one),
                   (Place[]){place_waiting(block, other)}, NULL);
  if (!finding) return;
  finding->message = emu_format("threads of one block wait at different barriers");
  label_group(block, &finding->places[0], one);
  label_group(block, &finding->places[1], other);
  finding->places[1].note = emu_format("others wait at this barrier instead");
  const Place *here = &finding->places[0], *there = &finding->places[1];
  finding_explain(
      finding, CAUSE_DIVERGENT_BARRIER,
      "a branch or a loop splits block (%u,%u,%u), with %s at the barrier%s and %s at the one%s",
      here->block.x, here->block.y, here->block.z, threads_like(block, one).text,
      at_line(place_site(here), here).text, threads_like(block, other).text,
      at_line(place_site(there), here).text);
  finding->help = "let all threads reach the same barriers: close the 'if' before the barrier and "
                  "open it again after it, and give a loop with a barrier the same number of "
                  "rounds in every thread";
  finding_close(finding);
}

static void report_early_exit(Block *block) {
  block->barrier.warned = true;
  Thread *first = first_waiting(block, NULL);
  Finding *finding = finding_open(KIND_BARRIER_DIVERGENCE, SEVERITY_WARNING,
                                  place_waiting(block, first), NULL, NULL);
  if (!finding) return;
  finding->message =
      emu_format("%u of the block's %u threads left the kernel without reaching this barrier",
                 block->thread_count - block->live, block->thread_count);
  label_group(block, &finding->places[0], first);
  const Place *here = finding->places;
  finding_explain(
      finding, CAUSE_EARLY_RETURN,
      "in block (%u,%u,%u), a branch, a loop's end or a return takes %s past the barrier%s",
      here->block.x, here->block.y, here->block.z, threads_like(block, NULL).text,
      at_line(place_site(here), here).text);
  finding->help =
      "current GPUs count them as arrived, but CUDA wants every thread to reach it; let "
      "no branch, loop or return skip the barrier, and put only the work under 'if'";
  finding->mistake = (Mistake){finding->kernel, CAUSE_EARLY_RETURN};
  finding_close(finding);
}

static void release(Block *block) {
  Barrier *barrier = &block->barrier;
  schedule_begin_epoch(block);
  if (block->grid->checked) {
    if (barrier->divergent) report_divergence(block);
    if (block->live < block->thread_count && barrier->site && !barrier->warned)
      report_early_exit(block);
    if (block->grid->observed) NOTIFY(barrier_opens, block);
    check_block_barrier(barrier->site);
    block_choose_paths(block);
  }
  *barrier = (Barrier){
      .warned = barrier->warned, .last_arrived = barrier->arrived, .last_votes = barrier->votes};
  for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
    warp->ready = warp->at_barrier;
    warp->at_barrier = 0;
    warp->in_step = false;
  }
}

/* Threads that name different barriers, each for the whole block, wait for each other forever. */
static bool is_complete(const Block *block) {
  const Barrier *barrier = &block->barrier;
  return barrier->arrived == block->live && !(barrier->ids & (barrier->ids - 1));
}

void barrier_after_exit(Block *block) {
  if (is_complete(block)) release(block);
}

static int vote_result(unsigned kind, uint32_t votes, uint32_t voters) {
  if (kind == CUEMU_BARRIER_COUNT) return (int)votes;
  return kind == CUEMU_BARRIER_AND ? votes == voters : votes != 0;
}

static inline int meet_whole_block(unsigned id, unsigned kind, int predicate) {
  Block *block = current_block;
  Thread *thread = current_thread();
  Barrier *barrier = &block->barrier;
  handoff_end(block);
  thread->site = cuemu_now.site;
  if (thread->site != barrier->site && kind != CUEMU_BARRIER_ANY_SITE) {
    barrier->divergent |= barrier->site != 0;
    barrier->site = thread->site;
  }
  barrier->ids |= 1U << id;
  barrier->votes += predicate != 0;
  warp_of(block, thread)->at_barrier |= lane_bit(thread);
  if (block->grid->observed) NOTIFY(arrived, block);
  barrier->arrived++;
  if (is_complete(block)) release(block);
  if (barrier->arrived && kind == CUEMU_BARRIER_SYNC)
    thread_wait_and_hand_off(block, thread, HANDOFF_BARRIER);
  else
    thread_wait(block, thread);
  return vote_result(kind, barrier->last_votes, barrier->last_arrived);
}

int __cuemu_barrier(unsigned kind, int predicate) { return meet_whole_block(0, kind, predicate); }

static void release_named(Block *block, unsigned id) {
  NamedBarrier *barrier = &block->named[id];
  uint32_t passing[MAX_WARPS] = {0};
  EACH_BIT(at, barrier->waiting_warps) {
    Warp *warp = &block->warps[at];
    EACH_BIT(lane, warp->at_named_barrier) {
      lanes_of(block, warp)[lane].request.value = (uint64_t)barrier->voters << 32 | barrier->votes;
    }
    warp->ready |= passing[at] = warp->at_named_barrier;
    warp->at_named_barrier = 0;
  }
  if (block->grid->checked) check_named_open(id, passing);
  *barrier = (NamedBarrier){0};
}

/* A named barrier counts whole warps. So the lanes of a warp meet first, and then the last of them
 * arrives for them all.
 */
static void meet_at_named(unsigned id, unsigned threads, bool wait) {
  Block *block = current_block;
  Thread *thread = current_thread();
  Warp *warp = warp_of(block, thread);
  uint32_t site = cuemu_now.site;
  __cuemu_warp(CUEMU_WARP_SYNC, UINT32_MAX, 0, 0, WARP_SIZE);
  NamedBarrier *barrier = &block->named[id];
  handoff_end(block);
  thread->site = site;
  warp->at_named_barrier |= lane_bit(thread);
  if (warp->at_named_barrier == warp->live) {
    if (block->grid->checked) check_named_arrive(id);
    barrier->arrived += WARP_SIZE;
    barrier->expected = threads;
    if (wait)
      barrier->waiting_warps |= 1U << (warp - block->warps);
    else {
      warp->ready = warp->live;
      warp->at_named_barrier = 0;
    }
    if (barrier->arrived >= threads) release_named(block, id);
  }
  thread_wait(block, thread);
}

static void check_named(unsigned id, unsigned threads) {
  if (id >= PROGRAM_BARRIERS || threads % WARP_SIZE)
    emu_fail("%s: barrier %u for %u threads: the number must be below 16, and the count a multiple "
             "of 32",
             current_block->grid->launch.kernel->name, id, threads);
}

void __cuemu_named_barrier(unsigned id, unsigned threads, int wait) {
  check_named(id, threads);
  if (threads)
    meet_at_named(id, threads, wait);
  else
    meet_whole_block(id, CUEMU_BARRIER_ANY_SITE, 0);
}

int __cuemu_named_barrier_vote(unsigned id, unsigned threads, unsigned kind, int predicate) {
  check_named(id, threads);
  if (!threads) return meet_whole_block(id, kind, predicate);
  current_block->named[id].voters++;
  current_block->named[id].votes += predicate != 0;
  meet_at_named(id, threads, true);
  uint64_t tally = current_thread()->request.value;
  return vote_result(kind, (uint32_t)tally, tally >> 32);
}

void __cuemu_tile_barrier(unsigned threads) {
  meet_at_named(PROGRAM_BARRIERS + MAX_THREADS / threads + cuemu_now.thread->rank / threads,
                threads, true);
}
